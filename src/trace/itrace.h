/* perf's --itrace option: which samples to synthesise from a hardware trace. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum {
    ITRACE_INSTRUCTIONS = 1 << 0,
    ITRACE_CYCLES = 1 << 1,
    ITRACE_BRANCHES = 1 << 2,
    ITRACE_CALLS = 1 << 3, /* this and the next narrow ITRACE_BRANCHES */
    ITRACE_RETURNS = 1 << 4,
    ITRACE_TRANSACTIONS = 1 << 5,
    ITRACE_PTWRITES = 1 << 6,
    ITRACE_POWER = 1 << 7,
    ITRACE_ERRORS = 1 << 8,
    ITRACE_NO_OVERFLOW_ERRORS = 1 << 9,
    ITRACE_NO_LOSS_ERRORS = 1 << 10,
    ITRACE_APPROXIMATE_IPC = 1 << 11,
    ITRACE_TIMELESS = 1 << 12,
    ITRACE_DEFAULTS = 1 << 13, /* add those of the command */
};

enum { ITRACE_CALLCHAIN_DEPTH = 16, ITRACE_BRANCH_STACK_DEPTH = 64, ITRACE_MAX_DEPTH = 1024 };

enum period_unit { PERIOD_NANOSECONDS, PERIOD_TICKS, PERIOD_INSTRUCTIONS };

/* Zeroed means that the option was not given. */
struct itrace_options {
    bool given, disabled, has_period;
    unsigned flags;
    uint64_t period; /* of instruction and cycle samples; 0 is every instruction */
    enum period_unit unit;
    unsigned callchain_depth, branch_stack_depth; /* 0 for none */
    uint64_t skip;                                /* this many samples at the start */
};

/* Adds the letters in VALUE to the itrace_options at FIELD. "" asks for the defaults, and "no"
 * leaves the trace alone. */
bool itrace_parse(void *field, const char *value, struct error *error);
