#include "model/stacks/shape_draft.h"

#include "model/filter/frame_steps.h"
#include "model/functions/inlines.h"
#include "model/waiting/waits.h"

enum { MANY_STACKS = 10000 }; /* fewer are not worth a thread */

/* One pass over the stacks and buckets, for the events that want inlines or for the others. */
struct placing {
    struct shape_draft *draft;
    bool inlines;
    struct frame_steps steps;
    size_t stack_count;
    uint32_t *node_of_stack;
    struct stack *leaves; /* by bucket: see leaf_of */
    bool *has_ended;      /* by stack; NULL unless a filter prunes */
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

static void place_stacks(struct placing *placing)
{
    size_t count = placing->stack_count;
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

static void list_leaves(struct placing *placing)
{
    const struct profile *profile = placing->draft->profile;
    for (bucket_id i = 0; i < profile->bucket_count && !job_cancelled(placing->draft->job); i++) {
        stack_id ahead =
            profile->buckets[MIN(i + MERGER_LOOK_AHEAD, profile->bucket_count - 1)].stack;
        if (ahead < placing->stack_count)
            prefetch(&profile->stacks[ahead]);
        placing->leaves[i] = leaf_of(placing, i);
    }
}

static void prepare_half(void *placing, size_t half, unsigned worker UNUSED)
{
    (half ? list_leaves : place_stacks)(placing);
}

static void place_leaves(struct placing *placing)
{
    const struct stack *leaves = placing->leaves;
    size_t count = placing->draft->profile->bucket_count;
    for (size_t i = 0; i < count && !job_cancelled(placing->draft->job); i++) {
        struct stack far = leaves[MIN(i + 2 * MERGER_LOOK_AHEAD, count - 1)];
        struct stack near = leaves[MIN(i + MERGER_LOOK_AHEAD, count - 1)];
        if (far.frame != NO_ID)
            prefetch_far(placing, far.parent, far.frame);
        if (near.parent != NO_ID)
            prefetch_near(placing, placing->node_of_stack[near.parent], near.frame);
        if (leaves[i].frame != NO_ID)
            placing->draft->node_of_bucket[i] = place_leaf(placing, leaves[i]);
    }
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
    struct placing placing = {draft,
                              inlines,
                              frame_steps_of(draft->selection, inlines, draft->by_address),
                              stack_count,
                              xreallocarray(NULL, stack_count, sizeof(uint32_t)),
                              xreallocarray(NULL, profile->bucket_count, sizeof(struct stack))};
    placing.has_ended = placing.steps.ends_stack ? NEW(bool, stack_count) : NULL;
    placing.libraries = frame_steps_libraries(&placing.steps, profile);
    stack_merger_reserve(&draft->merger, stack_count);
    if (stack_count && !placing.steps.libraries)
        stack_merger_reserve_leaves(&draft->merger,
                                    profile->bucket_count / (draft->by_address ? 1 : 3));
    job_parallel(stack_count >= MANY_STACKS ? draft->job : NULL, 2, prepare_half, &placing);
    place_leaves(&placing);
    free(placing.leaves);
    free(placing.libraries);
    free(placing.has_ended);
    free(placing.node_of_stack);
    frame_steps_deinit(&placing.steps);
    return !job_cancelled(draft->job);
}
