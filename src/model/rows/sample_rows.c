/* Sums samples into rows. A row's groups have two parts: the scope, from the keys that hold for a
 * whole sample, and the place, from the keys that tell its frames apart. */
#include "model/rows/sample_rows.h"

#include "model/keys/sample_groups.h"
#include "model/profile/cache.h"
#include "model/profile/event_samples.h"
#include "model/profile/id_memo.h"
#include "model/rows/extra_sums.h"
#include "model/rows/hists_storage.h"
#include "model/stacks/forest_builder.h"

/* One series' selected cost at each of its event's cells, split by scope where samples of one cell
 * can differ in that. */
struct items {
    const struct cell *cells;
    uint32_t count;
    uint32_t *scopes;  /* NO_ID where nothing counts */
    uint32_t *indexes; /* into `cells`, rising; NULL where the items are the cells */
    const struct cost *costs;
    struct cost *owned_costs;
};

struct known_row {
    uint32_t scope_plus_one, row;
};

/* Kept between queries, so that a small one does not pay for arrays as large as the profile. */
struct memos {
    struct id_memo by_context, by_frame;
};

static void memos_deinit(void *cache)
{
    struct memos *memos = cache;
    id_memo_deinit(&memos->by_context);
    id_memo_deinit(&memos->by_frame);
}

static const struct cache_class memos_cache = {sizeof(struct memos), memos_deinit};

struct summer {
    struct hists *hists;
    struct profile *profile;
    struct shape *shape;
    struct job *job;
    bool by_sample;
    const struct latency_meter *latency; /* while that is summed in place of the periods */
    /* Of groups, with zeroes for the other keys. Unless by sample, the first are the scopes. */
    struct intern_table context_scopes, sample_scopes, places;
    struct id_memo *scope_of_context, *place_of_frame;
    VEC(struct known_row) row_of_place; /* in the scope at hand */
};

static const struct intern_table *scopes_of(const struct summer *summer)
{
    return summer->by_sample ? &summer->sample_scopes : &summer->context_scopes;
}

static void fill_groups(struct summer *summer, enum key_level level, const struct key_input *input,
                        uint64_t *groups)
{
    const struct hists_request *request = &summer->hists->request;
    for (size_t i = 0; i < request->key_count; i++)
        if (request->keys[i]->level == level)
            groups[i] = request->keys[i]->group(request->keys[i], summer->profile, input);
}

static inline uint32_t context_scope(struct summer *summer, context_id context)
{
    uint32_t scope = id_memo_get(summer->scope_of_context, context);
    if (scope != NO_ID)
        return scope;
    uint64_t groups[MAX_SORT_KEYS] = {0};
    fill_groups(summer, KEY_CONTEXT,
                &(struct key_input){.context = &summer->profile->contexts[context]}, groups);
    return id_memo_set(summer->scope_of_context, context,
                       intern(&summer->context_scopes, groups, groups_size(summer->hists)));
}

static struct items gather_cells(struct summer *summer, struct series series)
{
    const uint32_t *starts = shape_event_cells(summer->profile, summer->shape, series.event);
    struct items items = {
        .cells = summer->shape->cells + starts[0],
        .count = starts[1] - starts[0],
        .scopes = NEW(uint32_t, starts[1] - starts[0]),
        .costs = shape_selected_costs(summer->shape, summer->hists->selection) + starts[0],
    };
    for (uint32_t i = 0; i < items.count; i++) {
        context_id context = items.cells[i].context;
        bool counts =
            items.costs[i].samples && series_has(series, &summer->profile->contexts[context]);
        items.scopes[i] = counts ? context_scope(summer, context) : NO_ID;
    }
    return items;
}

struct item_key {
    uint32_t index, scope;
};

static struct items order_items(const struct shape *shape, const uint32_t *starts,
                                const struct intern_table *table, const struct cost *costs)
{
    const struct item_key *keys = table->keys;
    struct items items = {
        .cells = shape->cells + starts[0],
        .count = table->count,
        .scopes = NEW(uint32_t, table->count),
        .indexes = NEW(uint32_t, table->count),
        .owned_costs = NEW(struct cost, table->count),
    };
    items.costs = items.owned_costs;
    for (uint32_t i = 0; i < items.count; i++)
        items.indexes[i] = keys[i].index;
    struct grouping by_cell = grouping_of(items.indexes, items.count, starts[1] - starts[0]);
    for (uint32_t i = 0; i < items.count; i++) {
        uint32_t from = by_cell.members[i];
        items.indexes[i] = keys[from].index;
        items.scopes[i] = keys[from].scope;
        items.owned_costs[i] = costs[from];
    }
    grouping_deinit(&by_cell);
    return items;
}

static uint32_t sample_scope(struct summer *summer, const struct sample_groups *sample_groups,
                             sample_index sample)
{
    const struct hists_request *request = &summer->hists->request;
    size_t size = groups_size(summer->hists);
    uint32_t of_context = context_scope(summer, sample_bucket(summer->profile, sample)->context);
    if (!summer->by_sample)
        return of_context;
    uint64_t groups[MAX_SORT_KEYS];
    memcpy(groups, (char *)summer->context_scopes.keys + of_context * size, size);
    for (size_t key = 0; key < request->key_count; key++)
        if (request->keys[key]->level == KEY_SAMPLE)
            groups[key] = sample_group(sample_groups, key, sample);
    return intern(&summer->sample_scopes, groups, size);
}

static struct items gather_samples(struct summer *summer, const struct sample_groups *groups,
                                   struct series series)
{
    struct profile *profile = summer->profile;
    struct event_samples samples = event_samples_of(profile, series.event);
    const uint32_t *starts = shape_event_cells(profile, summer->shape, series.event);
    struct intern_table keys = {0};
    VEC(struct cost) costs = {0};
    for (size_t i = 0; i < samples.count && !job_cancelled(summer->job); i++) {
        sample_index sample = event_sample_at(samples, i);
        if (!selection_has_sample(summer->hists->selection, sample) ||
            !series_has(series, sample_context(profile, sample)))
            continue;
        struct item_key key = {summer->shape->cell_of_bucket[profile->samples.bucket[sample]] -
                                   starts[0],
                               sample_scope(summer, groups, sample)};
        uint32_t item = intern(&keys, &key, sizeof key);
        if (item == costs.count)
            vec_push(&costs, {0, 0});
        struct cost cost = selection_sample_cost(summer->hists->selection, sample);
        cost.period = summer->latency ? latency_of(summer->latency, sample) : cost.period;
        cost_add(&costs.items[item], cost);
    }
    struct items items = order_items(summer->shape, starts, &keys, costs.items);
    vec_deinit(&costs);
    intern_deinit(&keys);
    return items;
}

static uint32_t find_place(struct summer *summer, frame_id frame)
{
    uint64_t groups[MAX_SORT_KEYS] = {0};
    fill_groups(summer, KEY_FRAME, &(struct key_input){.frame = frame}, groups);
    uint32_t place = intern(&summer->places, groups, groups_size(summer->hists));
    if (place == summer->row_of_place.count)
        vec_push(&summer->row_of_place, {0, NO_ID});
    return id_memo_set(summer->place_of_frame, frame, place);
}

static uint32_t find_row(struct summer *summer, uint32_t scope, uint32_t place, bool create)
{
    size_t size = groups_size(summer->hists);
    size_t count = size / sizeof(uint64_t);
    const uint64_t *of_scope = (const uint64_t *)scopes_of(summer)->keys + scope * count;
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
    uint32_t place = id_memo_get(summer->place_of_frame, frame);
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
    if (summer->latency) {
        values->sums[SUM_LATENCY] += cost.period;
        return;
    }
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
                      const struct items *items, const struct grouping *by_scope,
                      struct forest_builder *builder)
{
    const struct hists_request *request = &summer->hists->request;
    struct hists_storage *storage = summer->hists->storage;
    size_t first_node = builder->nodes.count;
    for (uint32_t i = by_scope->starts[scope]; i < by_scope->starts[scope + 1]; i++) {
        uint32_t item = by_scope->members[i];
        struct cell cell = items->cells[items->indexes ? items->indexes[item] : item];
        add_self(summer, series, scope, cell, items->costs[item]);
        if (builder->shape)
            forest_add(builder, cell.node, items->costs[item]);
    }
    forest_end_trees(builder);
    for (size_t i = first_node; i < builder->nodes.count; i++) {
        struct call_node *node = &builder->nodes.items[i];
        node->row = row_of(summer, scope, node->frame, request->children);
        if (storage->weighs_frames && request->children && !summer->latency &&
            !hists_values(summer->hists, node->row, series)->self.samples)
            row_frames_add(&storage->frames, node->row, node->frame,
                           (struct frame_weight){0, node->total.period});
    }
}

/* A row counts a node unless it has counted one of that node's ancestors. */
static void add_children(struct summer *summer, size_t series, const struct call_forest *forest)
{
    struct hists *hists = summer->hists;
    uint32_t *counted_until = NEW(uint32_t, hists->storage->groups.count);
    for (uint32_t i = 0; i < forest->count; i++) {
        const struct call_node *node = &forest->nodes[i];
        if (i < counted_until[node->row])
            continue;
        counted_until[node->row] = node->end;
        struct hist_values *values = hists_values(hists, node->row, series);
        if (summer->latency)
            values->sums[SUM_LATENCY_CHILDREN] += node->total.period;
        else
            cost_add(&values->children, node->total);
    }
    free(counted_until);
}

/* Frees ITEMS. */
static void add_series(struct summer *summer, size_t series, struct items items)
{
    struct hists *hists = summer->hists;
    bool keeps_forest = hists->request.callchains && !summer->latency;
    struct forest_builder builder = {0};
    if (hists->request.children || keeps_forest) {
        builder.shape = summer->shape;
        forest_reserve(&builder, hists->profile->events[hists->request.series[series].event].whole);
    }
    uint32_t scope_count = scopes_of(summer)->count;
    struct grouping by_scope = grouping_of(items.scopes, items.count, scope_count);
    for (uint32_t scope = 0; scope < scope_count && !job_cancelled(summer->job); scope++)
        add_scope(summer, series, scope, &items, &by_scope, &builder);
    grouping_deinit(&by_scope);
    struct call_forest forest = forest_finish(&builder, summer->profile);
    if (hists->request.children)
        add_children(summer, series, &forest);
    if (keeps_forest)
        hists->forests[series] = forest;
    else
        free(forest.nodes);
    free(items.scopes);
    free(items.indexes);
    free(items.owned_costs);
}

static void add_latency(struct summer *summer, const struct sample_groups *groups, size_t index)
{
    struct series series = summer->hists->request.series[index];
    struct latency_meter meter = latency_meter_of(summer->hists->selection, series);
    summer->hists->sum_totals[index].sums[SUM_LATENCY] = latency_total(&meter, series);
    summer->latency = &meter;
    add_series(summer, index, gather_samples(summer, groups, series));
    summer->latency = NULL;
}

static void add_records(struct summer *summer, const struct sample_groups *groups, size_t index)
{
    struct hists *hists = summer->hists;
    struct profile *profile = summer->profile;
    struct series series = hists->request.series[index];
    struct event_samples samples = event_samples_of(profile, series.event);
    struct sample_reader *reader = sample_reader_create(profile);
    for (size_t i = 0; i < samples.count && !job_cancelled(summer->job); i++) {
        sample_index sample = event_sample_at(samples, i);
        struct full_sample record;
        if (!selection_has_sample(hists->selection, sample) ||
            !series_has(series, sample_context(profile, sample)) ||
            !sample_read(reader, sample, &record))
            continue;
        const struct shape *shape = summer->shape;
        struct cell cell = shape->cells[shape->cell_of_bucket[profile->samples.bucket[sample]]];
        uint32_t row = row_of(summer, sample_scope(summer, groups, sample),
                              shape_self_frame(profile, shape, cell.node), true);
        uint64_t period = selection_sample_cost(hists->selection, sample).period;
        size_t count = hists->request.sum_count;
        sums_add_record(hists_values(hists, row, index)->sums, count, record.sample, period);
        sums_add_record(hists->sum_totals[index].sums, count, record.sample, period);
    }
    sample_reader_destroy(reader);
}

static unsigned detail_for(const struct hists_request *request)
{
    bool by_address =
        request->by_address || sort_keys_needs(request->keys, request->key_count) & NEEDS_ADDRESSES;
    return (request->children || request->callchains ? SHAPE_STACKS : 0) |
           (by_address ? SHAPE_ADDRESSES : 0) | (request->whole_waits ? SHAPE_WHOLE_WAITS : 0);
}

void sample_rows_add(struct hists *hists, struct job *job)
{
    const struct hists_request *request = &hists->request;
    struct profile *profile = hists->profile;
    struct memos *memos = profile_cache(profile, &memos_cache);
    struct summer summer = {hists,
                            profile,
                            shape_of(hists->selection, detail_for(request), job),
                            job,
                            .scope_of_context = &memos->by_context,
                            .place_of_frame = &memos->by_frame};
    struct sample_groups groups;
    if (!summer.shape ||
        !sample_groups_init(&groups, profile, request->keys, request->key_count, job))
        return;
    for (size_t i = 0; i < request->key_count; i++)
        summer.by_sample |= request->keys[i]->level == KEY_SAMPLE;
    id_memo_reset(summer.scope_of_context, profile->context_count);
    id_memo_reset(summer.place_of_frame, profile->frames.count);

    job_begin_stage(job, "Adding up", 0);
    for (size_t i = 0; i < request->series_count && !job_cancelled(job); i++) {
        if (!selection_total(hists->selection, request->series[i], true).samples)
            continue;
        add_series(&summer, i,
                   summer.by_sample ? gather_samples(&summer, &groups, request->series[i])
                                    : gather_cells(&summer, request->series[i]));
        if (request->sum_count >= SUMS_FOR_LATENCY)
            add_latency(&summer, &groups, i);
        if (request->sum_count >= SUMS_FOR_WEIGHTS)
            add_records(&summer, &groups, i);
    }
    vec_deinit(&summer.row_of_place);
    intern_deinit(&summer.places);
    intern_deinit(&summer.context_scopes);
    intern_deinit(&summer.sample_scopes);
}
