/* The timed calls by name, and how their lengths are spread. The filters of threads choose among
 * them, and those of time keep the calls that they touch. */
#pragma once

#include "model/filter/selection.h"
#include "model/waiting/windows.h"

struct error_count {
    int error;
    size_t count;
};

/* Some calls of one name, the shortest first. */
struct call_range {
    const struct span_call **calls;
    size_t count;
};

struct span_group {
    uint32_t name; /* a string id */
    struct call_range all;
    struct call_range chosen; /* by the filters of length */
    uint64_t total;           /* this and the errors are of the chosen */
    size_t failures;
    VEC(struct error_count) errors; /* the commonest first */
};

/* Zeroed is empty. */
struct span_table {
    VEC(struct span_group) groups; /* functions before system calls, and then by total */
    uint64_t shortest, longest;    /* of the chosen calls */
    VEC(const struct span_call *) calls;
};

bool profile_has_spans(const struct profile *profile);
void span_table_init(struct span_table *table, const struct selection *selection, struct job *job);
void span_table_deinit(struct span_table *table);

static inline uint64_t call_length(const struct span_call *call)
{
    return call->end - call->start;
}

/* The shortest length that PERCENT of the calls do not exceed. RANGE is not empty. */
uint64_t calls_percentile(struct call_range range, unsigned percent);
/* Those from SHORTEST to LONGEST, both included. */
struct call_range calls_between(struct call_range range, uint64_t shortest, uint64_t longest);
/* The time that CALL, which is LIFE's, spent IN each state. */
void call_states(const struct life *life, const struct span_call *call, uint64_t in[WAIT_STATES]);
