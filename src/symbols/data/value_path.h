/* How a value is asked for: `rows`, `encode::rows`, `request.header.kind`, `items[2]`. */
#pragma once

#include "base/error.h"
#include "symbols/dwarf/variables.h"

struct path_step {
    char *member; /* NULL for an index */
    uint64_t index;
};

/* Zeroed is empty. */
struct value_path {
    char *function; /* or NULL */
    char *variable;
    VEC(struct path_step) steps;
};

/* Must be deinitialised even if it fails. */
bool value_path_init(struct value_path *path, const char *text, struct error *error);
void value_path_deinit(struct value_path *path);

/* In place: `std::vector<int>::size` becomes `std::vector::size`. */
void drop_template_arguments(char *name);
/* Whether NAME is that of SCOPE's function, with any part of its namespace, and with or without its
 * template arguments. */
bool scope_is_function(const struct scope *scope, const char *name);
/* The innermost variable that PATH names, in SCOPE or those around it; or NULL. */
const struct variable *value_path_find(const struct value_path *path, const struct scope *scope);
