/* The problems that a single sample can have, and how each is worded. */
#pragma once

#include "model/health/health.h"

enum problem {
    NO_PROBLEM,
    BINARY_MISSING,
    BINARY_MISMATCH,
    BINARY_UNREADABLE,
    BINARY_STRIPPED,
    DEBUG_MISMATCH,
    BETWEEN_SYMBOLS,
    INSIDE_VDSO,
    JIT_UNNAMED,
    KERNEL_UNNAMED,
    KERNEL_RESTRICTED,
    UNMAPPED,
    CUT_BY_DUMP,
    CUT_BY_LARGEST_DUMP,
    CUT_BY_DEPTH,
    NO_RULES,
    NO_FRAME_POINTERS,
    NOT_COPIED,
    BAD_STACKS,
    ON_SYSTEM_STACK,
    CALLER_SKIPPED,
    LAST_TAIL_CALL_HIDDEN,
    TAIL_CALL_HIDDEN,
    TAIL_CALL_POSSIBLE,
    CALL_SITE_HIDDEN,
    PROBLEMS
};

/* Without a share or culprits. The remedy suits CULPRIT, which may be NULL, and how it was
 * recorded: DUMP_SIZE is 0 without stack dumps. */
struct health_finding health_problem_wording(enum problem problem, struct object *culprit,
                                             uint32_t dump_size);
