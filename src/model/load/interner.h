/* Turns perf's samples into buckets, in one loader thread's own tables. */
#pragma once

#include "model/load/chain_callers.h"
#include "perfdata/sample_run.h"

struct interner {
    struct profile *profile;
    struct tables tables;

    uint8_t input;
    struct stack_finder finder;
    struct chain_cache chains;
    struct recent_thread *threads;
    struct pending_sample *pending;
    size_t pending_count;
    /* Those of them whose callers are still to be found. */
    struct pending_chain *chained;
    size_t chained_count;
};

void interner_init(struct interner *interner, struct profile *profile);
void interner_deinit(struct interner *interner);
/* The samples that follow come from this input. */
void interner_begin_input(struct interner *interner, size_t input);
/* Frees all but the tables. Call it before the next input begins. */
void interner_end_input(struct interner *interner);

/* Adds COST to the bucket of SAMPLE, counted as the profile's EVENT, and stores that bucket in *OUT
 * unless OUT is NULL. Both may wait until the next flush, and the callchain must last until then.
 */
void interner_add(struct interner *interner, const struct sample *sample, uint16_t event,
                  struct cost cost, bucket_id *out);
/* Likewise for each of a run, with a cost of its period. It changes LIKE. */
void interner_add_run(struct interner *interner, struct sample *like, const struct sample_run *run,
                      uint16_t event, bucket_id *out);
void interner_flush(struct interner *interner);
