/* A function's scopes, the variables in them and the arguments of its calls. Any thread may ask.
 * Addresses are those of the ELF file. */
#pragma once

#include "symbols/dwarf/data_type.h"
#include "symbols/dwarf/location.h"

struct variable_details {
    const struct data_type *type;
    struct locations locations;
};

struct variable {
    const char *name;
    bool is_parameter;

    /* Private. */
    _Atomic(const struct variable_details *) details;
    Dwarf_Die die;
};

/* The function itself, a call that was inlined in it, or a block. */
struct scope {
    const struct scope *parent;
    const char *function;    /* without its namespace; NULL for a block */
    const char *symbol_name; /* as die_symbol_name */
    const struct range *ranges;
    size_t range_count;
    struct variable *variables; /* as declared, also those that were optimised away */
    size_t variable_count;
    size_t descendants; /* which follow it */
};

struct call_argument {
    uint64_t dwarf_register; /* UINT64_MAX if it is not passed in one */
    uint64_t parameter;      /* stands for the parameter that it is for, or 0 */
    struct expression value; /* in the caller's frame, at any time during the call */
};

struct described_call {
    const char *callee;       /* as die_symbol_name, or NULL */
    struct expression target; /* of an indirect call */
    const struct call_argument *arguments;
    size_t argument_count;
    const struct data_type *result; /* NULL if the callee is not named */
    bool never_returns;
};

struct function_variables {
    const struct scope *scopes; /* in pre-order; the first is the function's */
    size_t scope_count;
    uint64_t entry;
    struct locations frame_base;
    bool jumps_to_itself;

    /* Private. */
    struct debug_data *data;
    Dwarf_Die unit;
    struct call_entry *calls;
    size_t call_count;
};

/* Of the function at ADDRESS, or NULL. */
const struct function_variables *variables_at(struct debug_data *data, uint64_t address);
/* What it returns, without reading its variables; NULL if no function starts at ADDRESS. IS_LAST
 * tells whether it never returns. */
const struct data_type *result_of_function(struct debug_data *data, uint64_t address,
                                           bool *is_last);

const struct scope *innermost_scope(const struct function_variables *function, uint64_t address);
bool scope_holds(const struct scope *scope, uint64_t address);
/* NULL if the file is gone. */
const struct variable_details *variable_details(const struct function_variables *function,
                                                const struct variable *variable);
/* Or NULL. */
const struct described_call *call_returning_to(const struct function_variables *function,
                                               uint64_t address);
/* Where the parameters have been stored, by the line table; or else the entry. */
uint64_t end_of_prologue(const struct function_variables *function);
