#include "model/stacks/shape_draft.h"

#include "model/filter/frame_steps.h"
#include "model/functions/inlines.h"
#include "model/waiting/waits.h"

/* One pass over the stacks and buckets, for the events that want inlines or for the others. */
struct placing {
    struct shape_draft *draft;
    bool inlines;
    struct frame_steps steps;
    uint32_t *node_of_stack;
    bool *has_ended; /* by stack; NULL unless a filter prunes */
    struct leading_library *libraries;
};

static inline uint32_t push_steps(struct placing *placing, uint32_t node, frame_id loaded)
{
    const struct frame_steps *steps = &placing->steps;
    for (uint32_t i = steps->starts[loaded]; i < steps->starts[loaded + 1]; i++)
        node = stack_merger_push(&placing->draft->merger, node, steps->frames.items[i]);
    return node;
}

static inline uint32_t node_of(const struct placing *placing, stack_id stack)
{
    return stack == NO_ID ? NO_ID : placing->node_of_stack[stack];
}

/* Merging waits for memory more than anything, so its two levels are fetched in turn. */
static inline void prefetch_far(const struct placing *placing, stack_id callers, frame_id loaded)
{
    prefetch(&placing->node_of_stack[callers == NO_ID ? 0 : callers]);
    prefetch(&placing->steps.starts[loaded]);
}

static inline void prefetch_near(const struct placing *placing, uint32_t node, frame_id loaded)
{
    const struct frame_steps *steps = &placing->steps;
    if (steps->starts[loaded] < steps->starts[loaded + 1])
        stack_merger_prefetch(&placing->draft->merger, node,
                              steps->frames.items[steps->starts[loaded]]);
}

static void place_stacks(struct placing *placing, size_t count)
{
    const struct stack *stacks = placing->draft->profile->stacks;
    bool *has_ended = placing->has_ended;
    for (size_t i = 0; i < count && !job_cancelled(placing->draft->job); i++) {
        if (i + 2 * MERGER_LOOK_AHEAD < count) {
            struct stack far = stacks[i + 2 * MERGER_LOOK_AHEAD];
            struct stack near = stacks[i + MERGER_LOOK_AHEAD];
            prefetch_far(placing, far.parent, far.frame);
            if (near.parent < i)
                prefetch_near(placing, placing->node_of_stack[near.parent], near.frame);
        }
        struct stack stack = stacks[i];
        uint32_t parent = node_of(placing, stack.parent);
        bool is_pruned = has_ended && stack.parent != NO_ID && has_ended[stack.parent];
        placing->node_of_stack[i] = is_pruned ? parent : push_steps(placing, parent, stack.frame);
        if (has_ended)
            has_ended[i] = is_pruned || frame_steps_end_stack(&placing->steps, stack.frame);
    }
}

/* A bucket's sampled frame and its callers, or no frame if it is not of this pass. */
static inline struct stack leaf_of(const struct placing *placing, bucket_id id)
{
    const struct shape_draft *draft = placing->draft;
    const struct profile *profile = draft->profile;
    struct bucket bucket = profile->buckets[id];
    const struct context *context = &profile->contexts[bucket.context];
    /* Another cut of the time may give a derived bucket a cost. */
    if ((!profile->bucket_costs[id].samples && !context->cause) ||
        selection_expands_inlines(draft->selection, context->event) != placing->inlines)
        return (struct stack){NO_ID, NO_ID};
    if (draft->whole_waits)
        bucket = bucket_whole(profile, &bucket);
    return (struct stack){draft->stacks ? bucket_callers(profile, &bucket) : NO_ID, bucket.frame};
}

static inline uint32_t place_leaf(struct placing *placing, struct stack leaf)
{
    uint32_t node = node_of(placing, leaf.parent);
    if (leaf.parent == NO_ID || !placing->has_ended || !placing->has_ended[leaf.parent])
        node = push_steps(placing, node, leaf.frame);
    if (node != NO_ID)
        return node;
    struct leading_library library =
        frame_steps_library(&placing->steps, placing->libraries, leaf.parent, leaf.frame);
    return stack_merger_push(&placing->draft->merger, NO_ID,
                             frame_of_emptied_stack(placing->draft->selection, library));
}

enum { BUCKETS_PER_BATCH = 128 };

static void place_batch(struct placing *placing, bucket_id first, size_t count)
{
    const struct profile *profile = placing->draft->profile;
    struct stack leaves[BUCKETS_PER_BATCH];
    for (size_t i = 0; placing->draft->stacks && i < count; i++) {
        const struct bucket *bucket = &profile->buckets[first + i];
        if (bucket->stack != NO_ID)
            prefetch(&profile->stacks[bucket->stack]);
        prefetch_far(placing, bucket->stack, bucket->frame);
    }
    for (size_t i = 0; i < count; i++)
        leaves[i] = leaf_of(placing, first + i);
    for (size_t i = 0; i < count; i++)
        if (leaves[i].parent != NO_ID)
            prefetch_near(placing, node_of(placing, leaves[i].parent), leaves[i].frame);
    for (size_t i = 0; i < count; i++)
        if (leaves[i].frame != NO_ID)
            placing->draft->node_of_bucket[first + i] = place_leaf(placing, leaves[i]);
}

bool shape_draft_place(struct shape_draft *draft, bool inlines)
{
    struct profile *profile = draft->profile;
    bool wanted = false;
    for (size_t event = 0; event < profile->event_count; event++)
        wanted |= (profile->events[event].total.samples || profile->events[event].is_derived) &&
                  selection_expands_inlines(draft->selection, event) == inlines;
    if (!wanted)
        return true;
    if (inlines && !profile_load_inlines(profile, draft->job))
        return false;

    job_begin_stage(draft->job, "Merging stacks", 0);
    size_t stack_count = draft->stacks ? profile->stack_count : 0;
    struct placing placing = {draft, inlines,
                              frame_steps_of(draft->selection, inlines, draft->by_address),
                              xreallocarray(NULL, stack_count, sizeof(uint32_t))};
    placing.has_ended = placing.steps.ends_stack ? NEW(bool, stack_count) : NULL;
    placing.libraries = frame_steps_libraries(&placing.steps, profile);
    stack_merger_reserve(&draft->merger, stack_count);
    if (stack_count && !placing.steps.libraries)
        stack_merger_reserve_leaves(&draft->merger,
                                    profile->bucket_count / (draft->by_address ? 1 : 3));
    place_stacks(&placing, stack_count);
    for (size_t i = 0; i < profile->bucket_count && !job_cancelled(draft->job);
         i += BUCKETS_PER_BATCH)
        place_batch(&placing, (bucket_id)i, MIN(profile->bucket_count - i, BUCKETS_PER_BATCH));
    free(placing.libraries);
    free(placing.has_ended);
    free(placing.node_of_stack);
    frame_steps_deinit(&placing.steps);
    return !job_cancelled(draft->job);
}
