/* Counts what could not be decoded, and explains it. Zeroed is empty. */
#pragma once

#include "base/intern.h"
#include "trace/step.h"

struct health;

struct losses {
    uint64_t counts[TRACE_ENDLESS_LOOP + 1]; /* by enum trace_error */
    struct intern_table objects;             /* those without code; NULL for unmapped addresses */
    VEC(uint64_t) object_counts;
    bool has_too_many_calls; /* so decoding was given up */
};

/* Returns whether the error is worth a line of its own: a missing file is only the first time. */
bool losses_add(struct losses *losses, enum trace_error error, struct object *object);
void losses_explain(const struct losses *losses, struct health *health);
void losses_deinit(struct losses *losses);

/* In perf's words, which people search for. */
const char *trace_error_message(enum trace_error error);
