/* What a type is called, and the way through its qualifiers. Within the guard of debug_data.h. */
#pragma once

#include "symbols/dwarf/debug_data.h"

/* As perf writes it, and in C++ and Rust with its scope. It lasts as long as DATA. */
const char *type_name(struct debug_data *data, Dwarf_Die type);

/* The type of an entry, or of the one that it is a copy of. False for void. */
bool die_type(Dwarf_Die *die, Dwarf_Die *type);
/* Goes past typedefs and qualifiers, and into a type unit. False for void. */
bool die_peel_type(Dwarf_Die *type);
bool die_is_cplusplus(Dwarf_Die *die);
