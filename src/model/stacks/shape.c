#include "model/stacks/shape.h"

#include "base/cache_lines.h"
#include "base/grouping.h"
#include "model/filter/frame_steps.h"
#include "model/functions/functions.h"
#include "model/functions/inlines.h"
#include "model/profile/cache.h"
#include "model/stacks/stack_merger.h"
#include "model/stacks/stack_rules.h"
#include "model/waiting/waits.h"

struct builder {
    const struct selection *selection;
    struct profile *profile;
    struct job *job;
    bool stacks, by_address, whole_waits;
    struct stack_merger merger;
    uint32_t *node_of_bucket;
};

/* One pass over the stacks and buckets, for the events that want inlines or for the others. */
struct placing {
    struct builder *builder;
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
        node = stack_merger_push(&placing->builder->merger, node, steps->frames.items[i]);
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
        stack_merger_prefetch(&placing->builder->merger, node,
                              steps->frames.items[steps->starts[loaded]]);
}

static void place_stacks(struct placing *placing, size_t count)
{
    const struct stack *stacks = placing->builder->profile->stacks;
    bool *has_ended = placing->has_ended;
    for (size_t i = 0; i < count && !job_cancelled(placing->builder->job); i++) {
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
    const struct builder *builder = placing->builder;
    const struct profile *profile = builder->profile;
    struct bucket bucket = profile->buckets[id];
    const struct context *context = &profile->contexts[bucket.context];
    /* Another cut of the time may give a derived bucket a cost. */
    if ((!profile->bucket_costs[id].samples && !context->cause) ||
        selection_expands_inlines(builder->selection, context->event) != placing->inlines)
        return (struct stack){NO_ID, NO_ID};
    if (builder->whole_waits)
        bucket = bucket_whole(profile, &bucket);
    return (struct stack){builder->stacks ? bucket_callers(profile, &bucket) : NO_ID, bucket.frame};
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
    return stack_merger_push(&placing->builder->merger, NO_ID,
                             frame_of_emptied_stack(placing->builder->selection, library));
}

enum { BUCKETS_PER_BATCH = 128 };

static void place_batch(struct placing *placing, bucket_id first, size_t count)
{
    const struct profile *profile = placing->builder->profile;
    struct stack leaves[BUCKETS_PER_BATCH];
    for (size_t i = 0; placing->builder->stacks && i < count; i++) {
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
            placing->builder->node_of_bucket[first + i] = place_leaf(placing, leaves[i]);
}

/* Places the buckets of the events that want INLINES, or of those that do not. */
static bool place_buckets(struct builder *builder, bool inlines)
{
    struct profile *profile = builder->profile;
    bool wanted = false;
    for (size_t event = 0; event < profile->event_count; event++)
        wanted |= (profile->events[event].total.samples || profile->events[event].is_derived) &&
                  selection_expands_inlines(builder->selection, event) == inlines;
    if (!wanted)
        return true;
    if (inlines && !profile_load_inlines(profile, builder->job))
        return false;

    job_begin_stage(builder->job, "Merging stacks", 0);
    size_t stack_count = builder->stacks ? profile->stack_count : 0;
    struct placing placing = {builder, inlines,
                              frame_steps_of(builder->selection, inlines, builder->by_address),
                              xreallocarray(NULL, stack_count, sizeof(uint32_t))};
    placing.has_ended = placing.steps.ends_stack ? NEW(bool, stack_count) : NULL;
    placing.libraries = frame_steps_libraries(&placing.steps, profile);
    stack_merger_reserve(&builder->merger, stack_count);
    if (stack_count && !placing.steps.libraries)
        stack_merger_reserve_leaves(&builder->merger,
                                    profile->bucket_count / (builder->by_address ? 1 : 3));
    place_stacks(&placing, stack_count);
    for (size_t i = 0; i < profile->bucket_count && !job_cancelled(builder->job);
         i += BUCKETS_PER_BATCH)
        place_batch(&placing, (bucket_id)i, MIN(profile->bucket_count - i, BUCKETS_PER_BATCH));
    free(placing.libraries);
    free(placing.has_ended);
    free(placing.node_of_stack);
    frame_steps_deinit(&placing.steps);
    return !job_cancelled(builder->job);
}

static void renumber(uint32_t *ids, size_t count, const uint32_t *new_ids)
{
    for (size_t i = 0; i < count; i++)
        if (ids[i] != NO_ID)
            ids[i] = new_ids[ids[i]];
}

/* Takes the nodes out of the builder, leaving the buckets to refer to the result. */
static struct preorder_node *lay_out_nodes(struct builder *builder, uint32_t *count)
{
    *count = builder->merger.count;
    struct stack *nodes = stack_merger_take_nodes(&builder->merger);
    uint32_t *places = NEW(uint32_t, *count);
    struct preorder_node *ordered = preorder_of(nodes, *count, places);
    renumber(builder->node_of_bucket, builder->profile->bucket_count, places);
    free(places);
    free(nodes);
    return ordered;
}

struct folded_node {
    uint32_t end;
    struct fold_undo undo;
};

static void fold_recursion(struct builder *builder)
{
    uint32_t count;
    struct preorder_node *nodes = lay_out_nodes(builder, &count);
    uint32_t *folded = NEW(uint32_t, count);
    struct fold fold = {0};
    VEC(struct folded_node) path = {0};
    for (uint32_t i = 0; i < count; i++) {
        while (path.count && i >= vec_last(&path)->end)
            fold_pop(&fold, path.items[--path.count].undo);
        function_id function = profile_frame(builder->profile, nodes[i].frame)->function;
        vec_push(&path, {nodes[i].end, fold_push(&fold, function)});
        struct fold_level *top = fold_top(&fold);
        folded[i] = top->value =
            stack_merger_push(&builder->merger, fold.depth > 1 ? top[-1].value : NO_ID, nodes[i].frame);
    }
    renumber(builder->node_of_bucket, builder->profile->bucket_count, folded);
    vec_deinit(&path);
    fold_deinit(&fold);
    free(folded);
    free(nodes);
}

static void keep_innermost(struct builder *builder, unsigned limit)
{
    uint32_t *cut = NEW(uint32_t, builder->merger.count); /* plus one */
    VEC(frame_id) kept = {0};
    for (size_t i = 0; i < builder->profile->bucket_count; i++) {
        uint32_t leaf = builder->node_of_bucket[i];
        if (leaf == NO_ID)
            continue;
        if (!cut[leaf]) {
            uint32_t at = leaf;
            for (unsigned real = 0; at != NO_ID && real < limit;
                 at = builder->merger.nodes[at].parent) {
                frame_id frame = *vec_push(&kept, builder->merger.nodes[at].frame);
                real += counts_toward_max_stack(builder->profile, frame);
            }
            uint32_t node = at == NO_ID ? leaf : NO_ID;
            while (at != NO_ID && kept.count)
                node = stack_merger_push(&builder->merger, node, kept.items[--kept.count]);
            kept.count = 0;
            cut[leaf] = node + 1;
        }
        builder->node_of_bucket[i] = cut[leaf] - 1;
    }
    vec_deinit(&kept);
    free(cut);
}

static void order_cells_by_event(const struct profile *profile, struct shape *shape)
{
    uint32_t *numbers = NEW(uint32_t, shape->cell_count); /* the events, and then the new places */
    for (uint32_t i = 0; i < shape->cell_count; i++)
        numbers[i] = profile->events[profile->contexts[shape->cells[i].context].event].whole;
    struct grouping by_event =
        grouping_of(numbers, shape->cell_count, (uint32_t)profile->event_count);
    shape->event_starts = by_event.starts;
    uint32_t in_place = 0;
    while (in_place < shape->cell_count && by_event.members[in_place] == in_place)
        in_place++;
    if (in_place < shape->cell_count) {
        struct cell *cells = NEW(struct cell, shape->cell_count);
        for (uint32_t i = 0; i < shape->cell_count; i++) {
            cells[i] = shape->cells[by_event.members[i]];
            numbers[by_event.members[i]] = i;
        }
        renumber(shape->cell_of_bucket, profile->bucket_count, numbers);
        free(shape->cells);
        shape->cells = cells;
    }
    free(by_event.members);
    free(numbers);
}

static void lay_out_cells(struct builder *builder, struct shape *shape)
{
    const struct profile *profile = builder->profile;
    struct grouping by_node =
        grouping_of(builder->node_of_bucket, profile->bucket_count, shape->node_count);
    uint32_t *latest_cell = NEW(uint32_t, profile->context_count); /* plus one */
    VEC(struct cell) cells = {0};
    shape->cell_of_bucket = builder->node_of_bucket;
    builder->node_of_bucket = NULL;
    uint32_t count = by_node.starts[shape->node_count], last_node = NO_ID;
    vec_reserve(&cells, count);
    for (uint32_t i = 0, first_cell = 0; i < count; i++) {
        bucket_id ahead = by_node.members[MIN(i + MERGER_LOOK_AHEAD, count - 1)];
        prefetch(&profile->buckets[ahead]);
        prefetch(&shape->cell_of_bucket[ahead]);
        bucket_id bucket = by_node.members[i];
        struct cell cell = {shape->cell_of_bucket[bucket], profile->buckets[bucket].context};
        first_cell = cell.node == last_node ? first_cell : (uint32_t)cells.count;
        last_node = cell.node;
        /* Without a branch, which could not be predicted. */
        bool is_new = latest_cell[cell.context] <= first_cell;
        cells.items[cells.count] = cell;
        cells.count += is_new;
        latest_cell[cell.context] = is_new ? (uint32_t)cells.count : latest_cell[cell.context];
        shape->cell_of_bucket[bucket] = latest_cell[cell.context] - 1;
    }
    shape->cells = xreallocarray(cells.items, cells.count, sizeof *cells.items);
    shape->cell_count = (uint32_t)cells.count;
    order_cells_by_event(profile, shape);
    shape->cell_costs = NEW(struct cost, cells.count);
    for (size_t i = 0; i < profile->bucket_count; i++)
        if (shape->cell_of_bucket[i] != NO_ID)
            cost_add(&shape->cell_costs[shape->cell_of_bucket[i]], profile->bucket_costs[i]);
    free(latest_cell);
    grouping_deinit(&by_node);
}

static struct shape *build(const struct selection *selection, unsigned detail, struct job *job)
{
    struct profile *profile = selection->profile;
    struct builder builder = {
        .selection = selection,
        .profile = profile,
        .job = job,
        .stacks = detail & SHAPE_STACKS,
        .by_address = detail & SHAPE_ADDRESSES,
        .whole_waits = detail & SHAPE_WHOLE_WAITS,
        .node_of_bucket = xreallocarray(NULL, profile->bucket_count, sizeof(uint32_t)),
    };
    memset(builder.node_of_bucket, 0xff, profile->bucket_count * sizeof(uint32_t));
    struct shape *shape = NULL;
    if (place_buckets(&builder, false) && place_buckets(&builder, true)) {
        if (filters_have(&selection->filters, FILTER_FOLD_RECURSION))
            fold_recursion(&builder);
        if (selection->max_stack && builder.stacks)
            keep_innermost(&builder, selection->max_stack);
        shape = NEW(struct shape, 1);
        shape->nodes = lay_out_nodes(&builder, &shape->node_count);
        lay_out_cells(&builder, shape);
    }
    free(stack_merger_take_nodes(&builder.merger));
    free(builder.node_of_bucket);
    return shape;
}

char *shape_signature(const struct selection *selection, unsigned detail)
{
    struct text text = {0};
    text_printf(&text, "%u %d %d %u", detail, selection->inlines, selection->inlines_need_stacks,
                selection->max_stack);
    vec_each (filter, &selection->filters.list)
        if (filter_changes_stacks(filter->kind))
            text_printf(&text, " %d %zu %s", filter->kind, strlen(filter->value), filter->value);
    owner_rules_sign(&selection->filters.owners, &text);
    return text_take(&text);
}

static void shape_destroy(struct shape *shape)
{
    if (!shape)
        return;
    free(shape->signature);
    free(shape->nodes);
    free(shape->cells);
    free(shape->cell_costs);
    free(shape->cell_of_bucket);
    free(shape->event_starts);
    free(shape->selected_costs);
    free(shape);
}

enum { KEPT_SHAPES = 3 }; /* the most recently used first */

static void shapes_deinit(void *cache)
{
    struct shape **shapes = cache;
    for (size_t i = 0; i < KEPT_SHAPES; i++)
        shape_destroy(shapes[i]);
}

static const struct cache_class shapes_cache = {KEPT_SHAPES * sizeof(struct shape *),
                                                shapes_deinit};

struct shape *shape_of(const struct selection *selection, unsigned detail, struct job *job)
{
    struct selection seen = *selection;
    if (filters_stages(&seen.filters) & (STAGE_HIDE | STAGE_PRUNE) ||
        filters_have(&seen.filters, FILTER_OWN_CODE))
        detail |= SHAPE_STACKS;
    if (!(detail & SHAPE_STACKS) && !seen.profile->options.inlines_stand_alone)
        seen.inlines = false;

    if (!profile_has_derived_events(seen.profile))
        detail &= ~SHAPE_WHOLE_WAITS;

    struct shape **shapes = profile_cache(seen.profile, &shapes_cache);
    char *signature = shape_signature(&seen, detail);
    size_t slot = 0;
    while (slot + 1 < KEPT_SHAPES && shapes[slot] && strcmp(shapes[slot]->signature, signature))
        slot++;
    if (!shapes[slot] || strcmp(shapes[slot]->signature, signature)) {
        shape_destroy(shapes[slot]);
        shapes[slot] = build(&seen, detail, job);
        if (shapes[slot])
            shapes[slot]->signature = xstrdup(signature);
    }
    free(signature);
    struct shape *shape = shapes[slot];
    if (shape) {
        memmove(shapes + 1, shapes, slot * sizeof *shapes);
        shapes[0] = shape;
    }
    return shape;
}

const struct cost *shape_selected_costs(struct shape *shape, const struct selection *selection)
{
    if (!selection->bucket_kept && !selection->sample_kept)
        return shape->cell_costs;
    if (shape->selection_serial == selection->serial)
        return shape->selected_costs;
    shape->selection_serial = selection->serial;
    free(shape->selected_costs);
    shape->selected_costs = NEW(struct cost, shape->cell_count);
    for (bucket_id i = 0; i < selection->profile->bucket_count; i++) {
        struct cost cost = selection_bucket_cost(selection, i);
        if (cost.samples)
            cost_add(&shape->selected_costs[shape->cell_of_bucket[i]], cost);
    }
    return shape->selected_costs;
}

frame_id shape_self_frame(const struct profile *profile, const struct shape *shape, uint32_t node)
{
    while (!takes_self_cost(profile, shape->nodes[node].frame) &&
           shape->nodes[node].parent != NO_ID)
        node = shape->nodes[node].parent;
    return shape->nodes[node].frame;
}
