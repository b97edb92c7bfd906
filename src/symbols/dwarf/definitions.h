/* What DWARF says of a function in the source, of which the code may hold any number of copies.
 * For one thread at a time. Zeroed is empty, and the strings last as long as the table. */
#pragma once

#include "base/string_pool.h"
#include "symbols/dwarf/unit_files.h"
#include "symbols/names/symbol.h"

typedef VEC(void *) entry_addresses;

struct definitions {
    struct unit_files files;
    struct string_pool strings;
    struct intern_table parents;   /* of entries, by address */
    VEC(entry_addresses) children; /* by parent */
};

/* The entry that all of a unit's copies of a function refer to. */
Dwarf_Die origin_of_copy(Dwarf_Die copy);
/* Without a file if the entry names none, as in a build with only line tables. */
struct definition definition_of(struct definitions *definitions, Dwarf_Die *origin);
/* The function's name within its namespaces, classes and functions: `parse::{lambda}::operator()`.
 */
const char *scoped_name_of(struct definitions *definitions, Dwarf_Die *origin);
/* A lasting copy of PATH, in the form that definitions have. */
const char *definitions_keep_path(struct definitions *definitions, const char *path);
void definitions_deinit(struct definitions *definitions);
