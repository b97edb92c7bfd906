/* Indirect calls and jumps whose targets the file fixes: those through a register that was given a
 * function's address or a slot's contents, as rustc has it, and those through a constant table of
 * functions. Only x86-64 code is searched. */
#pragma once

#include "symbols/unwind/function_edges.h"

/* Quick tests of the bytes before SITE, where an indirect call or jump of FUNCTION ends. */
bool may_use_constant_register(const struct code_function *function, uint64_t site);
bool may_use_constant_table(const struct code_function *function, uint64_t site);

/* Gives NODE an edge for each function that such a call or jump may reach, in the order of sites.
 */
void read_constant_edges(struct function_edges *node);
