/* Turns perf's samples into buckets, in one loader thread's own tables. */
#pragma once

#include "model/build/tables.h"
#include "model/load/chain_cache.h"
#include "model/machine/stack_reader.h"

struct interner {
    struct profile *profile;
    struct tables tables;

    uint8_t input;
    struct stack_reader *stack_reader;
    struct chain_cache chains;
    struct recent_address *addresses;
    void *addresses_block;
    struct recent_thread *threads;
    struct pending_sample *pending;
    size_t pending_count;
    /* Those of them whose callers are still to be found. */
    struct pending_chain *chained;
    size_t chained_count;
    struct sample plain_sample; /* made anew from one of those; its other fields stay zero */
};

void interner_init(struct interner *interner, struct profile *profile);
void interner_deinit(struct interner *interner);
/* The samples that follow come from this input. */
void interner_begin_input(struct interner *interner, size_t input);

/* Adds COST to the bucket of SAMPLE, counted as the profile's EVENT, and stores that bucket in *OUT
 * unless OUT is NULL. Both may wait until the next flush, and the callchain must last until then.
 */
void interner_add(struct interner *interner, const struct sample *sample, uint16_t event,
                  struct cost cost, bucket_id *out);
void interner_flush(struct interner *interner);
