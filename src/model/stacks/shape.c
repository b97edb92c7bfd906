#include "model/stacks/shape.h"

#include "base/grouping.h"
#include "model/profile/cache.h"
#include "model/stacks/shape_draft.h"
#include "model/stacks/stack_rules.h"
#include "model/waiting/waits.h"

static void renumber(uint32_t *ids, size_t count, const uint32_t *new_ids)
{
    for (size_t i = 0; i < count; i++)
        if (ids[i] != NO_ID)
            ids[i] = new_ids[ids[i]];
}

/* Takes the nodes out of the draft, leaving the buckets to refer to the result. */
static struct preorder_node *lay_out_nodes(struct shape_draft *draft, uint32_t *count)
{
    *count = draft->merger.count;
    struct stack *nodes = stack_merger_take_nodes(&draft->merger);
    uint32_t *places = NEW(uint32_t, *count);
    struct preorder_node *ordered = preorder_of(nodes, *count, places);
    renumber(draft->node_of_bucket, draft->profile->bucket_count, places);
    free(places);
    free(nodes);
    return ordered;
}

struct folded_node {
    uint32_t end;
    struct fold_undo undo;
};

/* The merger is empty, and the buckets refer to NODES. */
static void fold_recursion(struct shape_draft *draft, const struct preorder_node *nodes,
                           uint32_t count)
{
    uint32_t *folded = NEW(uint32_t, count);
    struct fold fold = {0};
    VEC(struct folded_node) path = {0};
    for (uint32_t i = 0; i < count; i++) {
        while (path.count && i >= vec_last(&path)->end)
            fold_pop(&fold, path.items[--path.count].undo);
        function_id function = profile_frame(draft->profile, nodes[i].frame)->function;
        vec_push(&path, {nodes[i].end, fold_push(&fold, function)});
        struct fold_level *top = fold_top(&fold);
        folded[i] = top->value = stack_merger_push(
            &draft->merger, fold.depth > 1 ? top[-1].value : NO_ID, nodes[i].frame);
    }
    renumber(draft->node_of_bucket, draft->profile->bucket_count, folded);
    vec_deinit(&path);
    fold_deinit(&fold);
    free(folded);
}

/* By node: itself plus one if it has fewer frames than LIMIT, and else 0. */
static uint32_t *mark_short_stacks(const struct shape_draft *draft, unsigned limit)
{
    uint32_t *marks = NEW(uint32_t, draft->merger.count); /* at first, the depths */
    for (uint32_t i = 0; i < draft->merger.count; i++) {
        struct stack node = draft->merger.nodes[i];
        marks[i] = (node.parent == NO_ID ? 0 : marks[node.parent]) +
                   counts_toward_max_stack(draft->profile, node.frame);
    }
    for (uint32_t i = 0; i < draft->merger.count; i++)
        marks[i] = marks[i] < limit ? i + 1 : 0;
    return marks;
}

static void keep_innermost(struct shape_draft *draft, unsigned limit)
{
    uint32_t *cut = mark_short_stacks(draft, limit); /* what each node becomes, plus one */
    VEC(frame_id) kept = {0};
    for (size_t i = 0; i < draft->profile->bucket_count; i++) {
        uint32_t leaf = draft->node_of_bucket[i];
        if (leaf == NO_ID)
            continue;
        if (!cut[leaf]) {
            uint32_t at = leaf;
            for (unsigned real = 0; at != NO_ID && real < limit;
                 at = draft->merger.nodes[at].parent) {
                frame_id frame = *vec_push(&kept, draft->merger.nodes[at].frame);
                real += counts_toward_max_stack(draft->profile, frame);
            }
            uint32_t node = at == NO_ID ? leaf : NO_ID;
            while (at != NO_ID && kept.count)
                node = stack_merger_push(&draft->merger, node, kept.items[--kept.count]);
            kept.count = 0;
            cut[leaf] = node + 1;
        }
        draft->node_of_bucket[i] = cut[leaf] - 1;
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

static void lay_out_cells(struct shape_draft *draft, struct shape *shape)
{
    const struct profile *profile = draft->profile;
    struct grouping by_node =
        grouping_of(draft->node_of_bucket, profile->bucket_count, shape->node_count);
    uint32_t *latest_cell = NEW(uint32_t, profile->context_count); /* plus one */
    VEC(struct cell) cells = {0};
    shape->cell_of_bucket = draft->node_of_bucket;
    draft->node_of_bucket = NULL;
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

/* UNFOLDED, unless NULL, is the same shape but with its recursion. */
static bool merge_stacks(struct shape_draft *draft, const struct shape *unfolded)
{
    if (unfolded) {
        for (bucket_id i = 0; i < draft->profile->bucket_count; i++)
            if (unfolded->cell_of_bucket[i] != NO_ID)
                draft->node_of_bucket[i] = unfolded->cells[unfolded->cell_of_bucket[i]].node;
        fold_recursion(draft, unfolded->nodes, unfolded->node_count);
        return true;
    }
    if (!shape_draft_place(draft, false) || !shape_draft_place(draft, true))
        return false;
    if (filters_have(&draft->selection->filters, FILTER_FOLD_RECURSION)) {
        uint32_t count;
        struct preorder_node *nodes = lay_out_nodes(draft, &count);
        fold_recursion(draft, nodes, count);
        free(nodes);
    }
    return true;
}

static struct shape *build(const struct selection *selection, unsigned detail,
                           const struct shape *unfolded, struct job *job)
{
    struct profile *profile = selection->profile;
    struct shape_draft draft = {
        .selection = selection,
        .profile = profile,
        .job = job,
        .stacks = detail & SHAPE_STACKS,
        .by_address = detail & SHAPE_ADDRESSES,
        .whole_waits = detail & SHAPE_WHOLE_WAITS,
        .node_of_bucket = xreallocarray(NULL, profile->bucket_count, sizeof(uint32_t)),
    };
    memset(draft.node_of_bucket, 0xff, profile->bucket_count * sizeof(uint32_t));
    struct shape *shape = NULL;
    if (merge_stacks(&draft, unfolded)) {
        if (selection->max_stack && draft.stacks)
            keep_innermost(&draft, selection->max_stack);
        shape = NEW(struct shape, 1);
        shape->nodes = lay_out_nodes(&draft, &shape->node_count);
        lay_out_cells(&draft, shape);
    }
    free(stack_merger_take_nodes(&draft.merger));
    free(draft.node_of_bucket);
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

static const struct shape *find_unfolded(struct shape **shapes, struct selection seen,
                                         unsigned detail)
{
    if (!filters_have(&seen.filters, FILTER_FOLD_RECURSION) || seen.max_stack)
        return NULL;
    seen.filters = filters_copy(&seen.filters);
    filters_remove_kind(&seen.filters, FILTER_FOLD_RECURSION);
    char *signature = shape_signature(&seen, detail);
    const struct shape *found = NULL;
    for (size_t i = 0; i < KEPT_SHAPES && shapes[i]; i++)
        found = strcmp(shapes[i]->signature, signature) ? found : shapes[i];
    free(signature);
    filters_deinit(&seen.filters);
    return found;
}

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
        shapes[slot] = NULL;
        shapes[slot] = build(&seen, detail, find_unfolded(shapes, seen, detail), job);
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
