/* What a file defines outside its functions: variables by address, and classes by name. All units
 * are indexed at the first question. */
#pragma once

#include "symbols/dwarf/data_type.h"
#include "symbols/dwarf/debug_data.h"

struct global_variable {
    const struct data_type *type;
    uint64_t address;
};

/* The one that holds ADDRESS, of the ELF file. Any thread may ask. */
bool global_variable_at(struct debug_data *data, uint64_t address, struct global_variable *found);

/* Within the guard: turns a class's declaration into its definition, if the file has one. */
void find_type_definition(struct debug_data *data, Dwarf_Die *type);
void file_index_destroy(struct file_index *index);
