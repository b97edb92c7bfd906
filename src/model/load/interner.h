/* One loader thread's own tables: it turns samples into buckets, with no locks. The tables of all
 * threads are merged at the end. */
#pragma once

#include "model/load/chain_cache.h"
#include "model/machine/stack_reader.h"
#include "model/profile/functions.h"
#include "model/profile/profile.h"

struct interner {
    struct profile *profile;
    struct intern_table frames, stacks, contexts, buckets;
    VEC(struct cost) costs; /* by bucket */

    uint8_t input;
    struct stack_reader *stack_reader;
    struct chain_cache chains;
    struct recent_address *addresses;
    struct recent_thread *threads;
    struct pending_sample *pending;
    size_t pending_count;
};

void interner_init(struct interner *interner, struct profile *profile);
void interner_deinit(struct interner *interner);
/* The samples that follow come from this input. */
void interner_begin_input(struct interner *interner, size_t input);

/* Adds COST to the bucket of SAMPLE, counted as the profile's EVENT, and stores that bucket in *OUT
 * unless OUT is NULL. Both may wait until the next flush. */
void interner_add(struct interner *interner, const struct sample *sample, uint16_t event,
                  struct cost cost, bucket_id *out);
void interner_flush(struct interner *interner);
/* The bucket that is like BUCKET but for its event. */
bucket_id interner_bucket_for_event(struct interner *interner, bucket_id bucket, uint16_t event);

/* These add FROM's tables to INTO's: first the frames, and then all the rest, which empties FROM.
 * Each returns INTO's ids for FROM's, for the caller to free. */
frame_id *interner_merge_frames(struct interner *into, const struct interner *from);
bucket_id *interner_merge(struct interner *into, struct interner *from, const frame_id *frames);
