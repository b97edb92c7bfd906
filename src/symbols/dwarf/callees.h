/* What DWARF says of functions by name, which tells apart those that share their code. */
#pragma once

#include "base/string_pool.h"
#include "symbols/dwarf/split_dwarf.h"

/* The function that FUNCTION's source calls before RETURN_ADDRESS, as die_symbol_name gives it; or
 * NULL. Compilers note this when they optimise. */
const char *callee_before(Dwarf_Die *function, uint64_t return_address);

/* Whether they did so for FUNCTION. */
bool describes_calls(Dwarf_Die *function);

/* Whether FUNCTION's tail calls are all listed, and each names its callee. Its indirect jumps then
 * stay within it. */
bool has_only_direct_tail_calls(Dwarf_Die *function);

/* Adds the functions that are defined outside any namespace, whether or not their code was kept. */
void list_defined_functions(Dwarf *dwarf, struct split_units *split_units,
                            struct string_pool *names);
