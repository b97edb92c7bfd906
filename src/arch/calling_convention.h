/* Which registers last through a call, in the unwinder's numbers. */
#pragma once

#include "arch/arch.h"

struct calling_convention {
    uint64_t preserved; /* a bit for each; the stack pointer is one */
    uint8_t result, second_result;
};

/* IS_GO: code from Go's compiler, which keeps nothing in a register across a call. */
struct calling_convention calling_convention_of(const struct arch *arch, bool is_go);
