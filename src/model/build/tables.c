#include "model/build/tables.h"

enum { LOOK_AHEAD = 16 };

void tables_deinit(struct tables *tables)
{
    intern_deinit(&tables->frames);
    intern_deinit(&tables->stacks);
    intern_deinit(&tables->contexts);
    intern_deinit(&tables->buckets);
    vec_deinit(&tables->costs);
}

bucket_id tables_bucket_for_event(struct tables *tables, bucket_id bucket, uint16_t event)
{
    struct bucket copy = ((const struct bucket *)tables->buckets.keys)[bucket];
    struct context context = ((const struct context *)tables->contexts.keys)[copy.context];
    context.event = event;
    copy.context = intern(&tables->contexts, &context, sizeof context);
    return tables_bucket(tables, &copy, bucket_hash(copy));
}

static inline __attribute__((always_inline)) uint32_t *
merge_plain_keys(struct intern_table *into, const struct intern_table *from, size_t size)
{
    uint32_t *ids = NEW(uint32_t, from->count);
    for (size_t i = 0; i < from->count; i++)
        ids[i] = intern(into, (const char *)from->keys + i * size, size);
    return ids;
}

static stack_id *merge_stacks(struct intern_table *into, const struct intern_table *from,
                              const frame_id *frames)
{
    const struct stack *nodes = from->keys;
    uint32_t *hashes = NEW(uint32_t, from->count + LOOK_AHEAD);
    for (size_t i = 0; i < from->count; i++)
        hashes[i] = path_hash(nodes[i].parent == NO_ID ? 0 : hashes[nodes[i].parent],
                              frames[nodes[i].frame]);
    stack_id *ids = NEW(stack_id, from->count);
    for (size_t i = 0; i < from->count; i++) {
        struct stack node = {nodes[i].parent == NO_ID ? NO_ID : ids[nodes[i].parent],
                             frames[nodes[i].frame]};
        intern_prefetch(into, hashes[i + LOOK_AHEAD]);
        ids[i] = intern_hashed(into, &node, sizeof node, hashes[i]);
    }
    free(hashes);
    return ids;
}

frame_id *tables_merge_frames(struct tables *into, const struct tables *from)
{
    return merge_plain_keys(&into->frames, &from->frames, sizeof(struct frame_key));
}

bucket_id *tables_merge(struct tables *into, struct tables *from, const frame_id *frames)
{
    context_id *contexts =
        merge_plain_keys(&into->contexts, &from->contexts, sizeof(struct context));
    stack_id *stacks = merge_stacks(&into->stacks, &from->stacks, frames);

    size_t count = from->buckets.count;
    struct bucket *buckets = intern_take_keys(&from->buckets);
    for (size_t i = 0; i < count; i++)
        buckets[i] = (struct bucket){contexts[buckets[i].context], frames[buckets[i].frame],
                                     buckets[i].stack == NO_ID ? NO_ID : stacks[buckets[i].stack]};
    bucket_id *ids = NEW(bucket_id, count);
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count)
            intern_prefetch(&into->buckets, bucket_hash(buckets[i + LOOK_AHEAD]));
        ids[i] = tables_bucket(into, &buckets[i], bucket_hash(buckets[i]));
        cost_add(&into->costs.items[ids[i]], from->costs.items[i]);
    }
    free(buckets);
    free(stacks);
    free(contexts);
    tables_deinit(from);
    return ids;
}
