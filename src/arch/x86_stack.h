/* x86's part of code_flow.h. */
#pragma once

#include "arch/x86_encoding.h"

struct stack_effect x86_stack_effect(const struct x86_encoding *encoding);
/* Whether an indirect jump, which BEFORE readable bytes precede, is that of a switch. */
bool x86_jumps_to_case(const struct x86_encoding *encoding, size_t before);
/* The address of the table of pointers that it indexes, in code that has a fixed place; or 0. */
uint64_t x86_jump_table(const struct x86_encoding *encoding);
