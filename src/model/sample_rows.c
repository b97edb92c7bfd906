/* Sums samples into rows. A row's groups have two parts: the scope, from the keys that hold for a
 * whole sample, and the place, from the keys that tell its frames apart. */
#include "model/sample_rows.h"

#include "model/forest_builder.h"
#include "model/hists_storage.h"
#include "model/sample_groups.h"

/* The selected cost at each cell, split by scope where samples of one cell can differ in that. */
struct items {
    uint32_t count;
    uint32_t *scopes;
    uint32_t *cells; /* NULL where the items are the cells; else rising */
    const struct cost *costs;
    struct cost *owned_costs;
};

struct known_row {
    uint32_t scope_plus_one, row;
};

struct summer {
    struct hists *hists;
    struct profile *profile;
    const struct shape *shape;
    struct job *job;
    struct intern_table scopes, places; /* of groups, with zeroes for the other part */
    uint32_t *place_of_frame;           /* plus one */
    VEC(struct known_row) row_of_place; /* in the scope at hand */
    struct items items;
};

static void fill_groups(struct summer *summer, enum key_level level, const struct key_input *input,
                        uint64_t *groups)
{
    const struct hists_request *request = &summer->hists->request;
    for (size_t i = 0; i < request->key_count; i++)
        if (request->keys[i]->level == level)
            groups[i] = request->keys[i]->group(request->keys[i], summer->profile, input);
}

static uint32_t *scope_contexts(struct summer *summer, struct intern_table *scopes)
{
    uint32_t *scope_of = NEW(uint32_t, summer->profile->context_count);
    for (context_id i = 0; i < summer->profile->context_count; i++) {
        uint64_t groups[MAX_SORT_KEYS] = {0};
        fill_groups(summer, KEY_CONTEXT,
                    &(struct key_input){.context = &summer->profile->contexts[i]}, groups);
        scope_of[i] = intern(scopes, groups, groups_size(summer->hists));
    }
    return scope_of;
}

static void gather_cells(struct summer *summer)
{
    const struct shape *shape = summer->shape;
    struct items *items = &summer->items;
    uint32_t *scope_of = scope_contexts(summer, &summer->scopes);
    items->count = shape->cell_count;
    items->costs = selected_cell_costs(summer->hists->selection, shape, &items->owned_costs);
    items->scopes = NEW(uint32_t, items->count);
    for (uint32_t i = 0; i < items->count; i++)
        items->scopes[i] = items->costs[i].samples ? scope_of[shape->cells[i].context] : NO_ID;
    free(scope_of);
}

struct item_key {
    uint32_t cell, scope;
};

static void order_items(struct summer *summer, const struct intern_table *table,
                        const struct cost *costs)
{
    const struct item_key *keys = table->keys;
    struct items *items = &summer->items;
    items->count = table->count;
    items->cells = NEW(uint32_t, items->count);
    items->scopes = NEW(uint32_t, items->count);
    items->costs = items->owned_costs = NEW(struct cost, items->count);
    for (uint32_t i = 0; i < items->count; i++)
        items->cells[i] = keys[i].cell;
    struct grouping by_cell = grouping_of(items->cells, items->count, summer->shape->cell_count);
    for (uint32_t i = 0; i < items->count; i++) {
        uint32_t from = by_cell.members[i];
        items->cells[i] = keys[from].cell;
        items->scopes[i] = keys[from].scope;
        items->owned_costs[i] = costs[from];
    }
    grouping_deinit(&by_cell);
}

static bool gather_samples(struct summer *summer)
{
    const struct hists_request *request = &summer->hists->request;
    struct profile *profile = summer->profile;
    struct sample_groups sample_groups;
    if (!sample_groups_init(&sample_groups, profile, request->keys, request->key_count,
                            summer->job))
        return false;
    size_t size = groups_size(summer->hists);
    struct intern_table context_scopes = {0};
    uint32_t *context_scope = scope_contexts(summer, &context_scopes);
    struct intern_table keys = {0};
    VEC(struct cost) costs = {0};
    job_begin_stage(summer->job, "Grouping samples", 0);
    for (sample_index i = 0; i < profile->samples.count && !job_cancelled(summer->job); i++) {
        if (!selection_has_sample(summer->hists->selection, i))
            continue;
        bucket_id bucket = profile->samples.bucket[i];
        uint64_t groups[MAX_SORT_KEYS];
        memcpy(groups,
               (char *)context_scopes.keys + context_scope[profile->buckets[bucket].context] * size,
               size);
        for (size_t key = 0; key < request->key_count; key++)
            if (request->keys[key]->level == KEY_SAMPLE)
                groups[key] = sample_group(&sample_groups, key, i);
        struct item_key key = {summer->shape->cell_of_bucket[bucket],
                               intern(&summer->scopes, groups, size)};
        uint32_t item = intern(&keys, &key, sizeof key);
        if (item == costs.count)
            vec_push(&costs, {0, 0});
        cost_add(&costs.items[item], (struct cost){profile->samples.period[i], 1});
    }
    order_items(summer, &keys, costs.items);
    vec_deinit(&costs);
    intern_deinit(&keys);
    free(context_scope);
    intern_deinit(&context_scopes);
    return !job_cancelled(summer->job);
}

static uint32_t find_place(struct summer *summer, frame_id frame)
{
    uint64_t groups[MAX_SORT_KEYS] = {0};
    fill_groups(summer, KEY_FRAME, &(struct key_input){.frame = frame}, groups);
    uint32_t place = intern(&summer->places, groups, groups_size(summer->hists));
    if (place == summer->row_of_place.count)
        vec_push(&summer->row_of_place, {0, NO_ID});
    summer->place_of_frame[frame] = place + 1;
    return place;
}

static uint32_t find_row(struct summer *summer, uint32_t scope, uint32_t place, bool create)
{
    size_t size = groups_size(summer->hists);
    size_t count = size / sizeof(uint64_t);
    const uint64_t *of_scope = (const uint64_t *)summer->scopes.keys + scope * count;
    const uint64_t *of_place = (const uint64_t *)summer->places.keys + place * count;
    uint64_t groups[MAX_SORT_KEYS];
    for (size_t i = 0; i < count; i++)
        groups[i] = of_scope[i] | of_place[i];
    return create ? hists_row_with(summer->hists, groups)
                  : intern_find(&summer->hists->storage->groups, groups, size);
}

/* NO_ID if there is no such row and CREATE is false. */
static inline uint32_t row_of(struct summer *summer, uint32_t scope, frame_id frame, bool create)
{
    uint32_t place = summer->place_of_frame[frame] - 1;
    if (place == NO_ID)
        place = find_place(summer, frame);
    struct known_row *known = &summer->row_of_place.items[place];
    if (known->scope_plus_one != scope + 1 || (create && known->row == NO_ID))
        *known = (struct known_row){scope + 1, find_row(summer, scope, place, create)};
    return known->row;
}

static void add_self(struct summer *summer, size_t series, uint32_t scope, struct cell cell,
                     struct cost cost)
{
    frame_id frame = shape_self_frame(summer->profile, summer->shape, cell.node);
    uint32_t row = row_of(summer, scope, frame, true);
    struct hist_values *values = hists_values(summer->hists, row, series);
    uint8_t cpumode = profile_frame(summer->profile, frame)->cpumode;
    cost_add(&values->self, cost);
    values->kernel_period += cpumode == CPUMODE_KERNEL ? cost.period : 0;
    values->user_period += cpumode == CPUMODE_USER ? cost.period : 0;
    if (summer->hists->storage->weighs_frames)
        row_frames_add(&summer->hists->storage->frames, row, frame,
                       (struct frame_weight){cost.period, 0});
}

/* Adds one scope's Self, and its trees to BUILDER if that has a shape. */
static void add_scope(struct summer *summer, size_t series, uint32_t scope,
                      const struct grouping *by_scope, struct forest_builder *builder)
{
    const struct items *items = &summer->items;
    const struct hists_request *request = &summer->hists->request;
    struct hists_storage *storage = summer->hists->storage;
    size_t first_node = builder->nodes.count;
    for (uint32_t i = by_scope->starts[scope]; i < by_scope->starts[scope + 1]; i++) {
        uint32_t item = by_scope->members[i];
        struct cell cell = summer->shape->cells[items->cells ? items->cells[item] : item];
        if (!series_has(request->series[series], &summer->profile->contexts[cell.context]))
            continue;
        add_self(summer, series, scope, cell, items->costs[item]);
        if (builder->shape)
            forest_add(builder, cell.node, items->costs[item]);
    }
    forest_end_trees(builder);
    for (size_t i = first_node; i < builder->nodes.count; i++) {
        struct call_node *node = &builder->nodes.items[i];
        node->row = row_of(summer, scope, node->frame, request->children);
        if (storage->weighs_frames && request->children &&
            !hists_values(summer->hists, node->row, series)->self.samples)
            row_frames_add(&storage->frames, node->row, node->frame,
                           (struct frame_weight){0, node->total.period});
    }
}

/* A row counts a node unless it has counted one of that node's ancestors. */
static void add_children(struct hists *hists, size_t series, const struct call_forest *forest)
{
    uint32_t *counted_until = NEW(uint32_t, hists->storage->groups.count);
    for (uint32_t i = 0; i < forest->count; i++) {
        const struct call_node *node = &forest->nodes[i];
        if (i < counted_until[node->row])
            continue;
        counted_until[node->row] = node->end;
        cost_add(&hists_values(hists, node->row, series)->children, node->total);
    }
    free(counted_until);
}

static bool add_series(struct summer *summer, size_t series, const struct grouping *by_scope)
{
    struct hists *hists = summer->hists;
    bool needs_forest = hists->request.children || hists->request.callchains;
    struct forest_builder builder = {.shape = needs_forest ? summer->shape : NULL};
    vec_reserve(&builder.nodes, needs_forest ? summer->shape->node_count : 0);
    for (uint32_t scope = 0; scope < summer->scopes.count && !job_cancelled(summer->job); scope++)
        add_scope(summer, series, scope, by_scope, &builder);
    struct call_forest forest = forest_finish(&builder, summer->profile);
    if (hists->request.children)
        add_children(hists, series, &forest);
    if (hists->request.callchains)
        hists->forests[series] = forest;
    else
        free(forest.nodes);
    return !job_cancelled(summer->job);
}

bool sample_rows_add(struct hists *hists, struct job *job)
{
    const struct hists_request *request = &hists->request;
    unsigned detail =
        (request->children || request->callchains ? SHAPE_STACKS : 0) |
        (request->by_address || sort_keys_needs(request->keys, request->key_count) & NEEDS_ADDRESSES
             ? SHAPE_ADDRESSES
             : 0);
    bool by_sample = false;
    for (size_t i = 0; i < request->key_count; i++)
        by_sample |= request->keys[i]->level == KEY_SAMPLE;
    struct summer summer = {hists, hists->profile, shape_of(hists->selection, detail, job),
                            .job = job};
    if (!summer.shape)
        return false;
    summer.place_of_frame = NEW(uint32_t, hists->profile->frames.count);
    bool whole = true;
    if (by_sample)
        whole = gather_samples(&summer);
    else
        gather_cells(&summer);

    job_begin_stage(job, "Adding up", 0);
    struct grouping by_scope =
        grouping_of(summer.items.scopes, summer.items.count, summer.scopes.count);
    for (size_t series = 0; whole && series < request->series_count; series++)
        whole = add_series(&summer, series, &by_scope);
    grouping_deinit(&by_scope);
    free(summer.items.scopes);
    free(summer.items.cells);
    free(summer.items.owned_costs);
    free(summer.place_of_frame);
    vec_deinit(&summer.row_of_place);
    intern_deinit(&summer.places);
    intern_deinit(&summer.scopes);
    return whole;
}
