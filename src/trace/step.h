/* What the first stage of decoding gives the second: one thing that happened on one queue. */
#pragma once

#include "base/vec.h"
#include "trace/code.h"

enum step_kind {
    STEP_RUN,    /* instructions without a taken branch; left out unless all are wanted */
    STEP_BRANCH, /* `from` is 0 where tracing begins, and `to` may be 0 where it ends */
    STEP_THREAD, /* another thread runs: `to` is its pid and `payload` its tid */
    STEP_ERROR,  /* the payload is an enum trace_error; `block` may name the missing object */
    STEP_TRANSACTION,
    /* In the order of perf's configs for them. */
    STEP_PTWRITE,
    STEP_MWAIT,
    STEP_PWRE,
    STEP_EXSTOP,
    STEP_PWRX,
    STEP_CBR,
    STEP_PSB,
    STEP_KINDS
};

/* Numbered as perf prints them. */
enum trace_error {
    TRACE_UNREADABLE = 2,
    TRACE_BAD_PACKET = 3,
    TRACE_NO_CODE = 5,
    TRACE_MISMATCH = 6,
    TRACE_OVERFLOW = 7,
    TRACE_LOST_DATA = 8,
    TRACE_ENDLESS_LOOP = 10,
};

struct step {
    uint64_t tsc;
    uint64_t from, to;         /* `from` is the last instruction run */
    const struct block *block; /* whose first `run` instructions ran */
    union {
        uint64_t payload;
        uint64_t run_tsc; /* a guess at when the run began, finer than `tsc` */
    };
    uint32_t instructions, cycles; /* since the step before */
    uint16_t flags;                /* IP_FLAG_ bits */
    uint8_t kind;                  /* enum step_kind */
    uint8_t run;
    bool sets_time;    /* `tsc` is an estimate, which holds even if it is earlier than the last */
    bool exact_cycles; /* the cycle count is of this very instruction */
    bool has_address;  /* a ptwrite or exstop was given its own */
};

typedef VEC(struct step) step_list;

static inline unsigned step_last_length(const struct step *step)
{
    return step->run ? step->block->data[step->run - 1] : 0;
}

/* The time of the step's queue, which was TSC before it. */
static inline uint64_t step_advance_time(const struct step *step, uint64_t tsc)
{
    return step->sets_time || step->tsc > tsc ? step->tsc : tsc;
}
