/* How to get from the frame at one instruction to its caller's, whichever table said so. The CFA
 * is DWARF's canonical frame address: as a rule, the stack pointer just before the call. */
#pragma once

#include "arch/arch.h"

/* Beside the registers, a formula can start from these. */
enum { BASE_CFA = UNWIND_REGISTERS, BASE_ZERO };

/* `base + offset`, or if indirect `*(base + offset) + addend`. */
struct unwind_formula {
    int32_t offset;
    int16_t addend;
    uint8_t base;
    bool indirect;
};

enum recovery_kind {
    RECOVER_UNCHANGED,
    RECOVER_UNDEFINED,
    RECOVER_SAVED_AT, /* in memory, where the formula says */
    RECOVER_VALUE,    /* the formula's own value */
    RECOVER_TOO_HARD, /* an expression that no formula can stand for */
};

struct recovery {
    struct unwind_formula formula;
    uint8_t kind; /* enum recovery_kind */
};

struct unwind_rule {
    struct recovery cfa, return_address;
    bool is_signal_frame; /* the caller was interrupted, and made no call */
    bool is_suspect;      /* it holds what no compiler writes, and libunwind does not check */
    struct recovery registers[UNWIND_REGISTERS];
};

static inline struct recovery recovery_saved_at(unsigned base, int32_t offset)
{
    return (struct recovery){{.offset = offset, .base = (uint8_t)base}, RECOVER_SAVED_AT};
}

static inline struct recovery recovery_value(unsigned base, int32_t offset)
{
    return (struct recovery){{.offset = offset, .base = (uint8_t)base}, RECOVER_VALUE};
}

/* The unwinder's number for a DWARF register, or UNWIND_NO_REGISTER. */
static inline unsigned unwind_register(const struct arch *arch, uint64_t dwarf)
{
    const struct arch_unwinding *unwinding = arch->unwinding;
    if (dwarf < UNWIND_FAR_LINK && dwarf < unwinding->register_count)
        return (unsigned)dwarf;
    return dwarf == unwinding->far_link_dwarf ? UNWIND_FAR_LINK : UNWIND_NO_REGISTER;
}
