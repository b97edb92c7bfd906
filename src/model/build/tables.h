/* The tables of a profile while they grow: each distinct frame, stack, context and bucket gets an
 * id. One thread fills one set without locks, and sets are merged. Zeroed is empty. */
#pragma once

#include "model/functions/functions.h"

struct tables {
    struct intern_table frames; /* of struct frame_key */
    struct intern_table stacks, contexts, buckets;
    VEC(struct cost) costs; /* by bucket */
};

void tables_deinit(struct tables *tables);

/* A stack node is hashed by the frames on its path, not by its parent's id. So the slots of a whole
 * stack can be fetched at once, where each would otherwise wait for the one before. The path of no
 * frames has 0. */
static inline uint32_t path_hash(uint32_t of_parent, frame_id frame)
{
    return (uint32_t)hash_step(hash_seed, (uint64_t)of_parent << 32 | frame);
}

static inline stack_id tables_stack(struct tables *tables, struct stack node, uint32_t of_path)
{
    return intern_hashed(&tables->stacks, &node, sizeof node, of_path);
}

static inline uint32_t bucket_hash(struct bucket bucket)
{
    return (uint32_t)hash_step(hash_step(hash_seed, (uint64_t)bucket.stack << 32 | bucket.frame),
                               bucket.context);
}

static inline bucket_id tables_bucket(struct tables *tables, const struct bucket *bucket,
                                      uint32_t hash)
{
    bucket_id id = intern_hashed(&tables->buckets, bucket, sizeof *bucket, hash);
    if (id == tables->costs.count)
        vec_push(&tables->costs, {0, 0});
    return id;
}

/* The bucket that is like BUCKET but for its event. */
bucket_id tables_bucket_for_event(struct tables *tables, bucket_id bucket, uint16_t event);

/* These add FROM's tables to INTO's: first the frames, and then all the rest, which empties FROM.
 * Each returns INTO's ids for FROM's, for the caller to free. */
frame_id *tables_merge_frames(struct tables *into, const struct tables *from);
bucket_id *tables_merge(struct tables *into, struct tables *from, const frame_id *frames);
