#include "model/rows/scopes.h"

#include "base/cache_lines.h"
#include "model/profile/cache.h"

enum { LOOK_AHEAD = 16 };

/* Kept between queries, so that a small one does not pay for arrays as large as the profile. */
struct memos {
    struct id_memo by_context, by_frame, by_cell;
};

static void memos_deinit(void *cache)
{
    struct memos *memos = cache;
    id_memo_deinit(&memos->by_context);
    id_memo_deinit(&memos->by_frame);
    id_memo_deinit(&memos->by_cell);
}

static const struct cache_class memos_cache = {sizeof(struct memos), memos_deinit};

static unsigned detail_for(const struct hists_request *request)
{
    bool by_address =
        request->by_address || sort_keys_needs(request->keys, request->key_count) & NEEDS_ADDRESSES;
    return (request->children || request->callchains ? SHAPE_STACKS : 0) |
           (by_address ? SHAPE_ADDRESSES : 0) | (request->whole_waits ? SHAPE_WHOLE_WAITS : 0);
}

bool scopes_init(struct scopes *scopes, struct hists *hists, struct job *job)
{
    const struct hists_request *request = &hists->request;
    struct profile *profile = hists->profile;
    struct memos *memos = profile_cache(profile, &memos_cache);
    *scopes = (struct scopes){hists,
                              profile,
                              shape_of(hists->selection, detail_for(request), job),
                              job,
                              .scope_of_context = &memos->by_context,
                              .place_of_frame = &memos->by_frame,
                              .item_of_cell = &memos->by_cell};
    if (!scopes->shape ||
        !sample_groups_init(&scopes->groups, profile, request->keys, request->key_count, job))
        return false;
    for (size_t i = 0; i < request->key_count; i++)
        scopes->by_sample |= request->keys[i]->level == KEY_SAMPLE;
    id_memo_reset(scopes->scope_of_context, profile->context_count);
    id_memo_reset(scopes->place_of_frame, profile->frames.count);
    return true;
}

void scopes_deinit(struct scopes *scopes)
{
    intern_deinit(&scopes->places);
    intern_deinit(&scopes->context_scopes);
    intern_deinit(&scopes->sample_scopes);
    vec_deinit(&scopes->unsorted);
    vec_deinit(&scopes->order);
}

static uint32_t intern_groups(struct scopes *scopes, struct intern_table *table,
                              enum key_level level, const struct key_input *input)
{
    const struct hists_request *request = &scopes->hists->request;
    uint64_t groups[MAX_SORT_KEYS] = {0};
    for (size_t i = 0; i < request->key_count; i++)
        if (request->keys[i]->level == level)
            groups[i] = request->keys[i]->group(request->keys[i], scopes->profile, input);
    return intern(table, groups, groups_size(scopes->hists));
}

static inline uint32_t context_scope(struct scopes *scopes, context_id context)
{
    uint32_t scope = id_memo_get(scopes->scope_of_context, context);
    if (scope != NO_ID)
        return scope;
    struct key_input input = {.context = &scopes->profile->contexts[context]};
    return id_memo_set(scopes->scope_of_context, context,
                       intern_groups(scopes, &scopes->context_scopes, KEY_CONTEXT, &input));
}

uint32_t find_place(struct scopes *scopes, frame_id frame)
{
    return id_memo_set(
        scopes->place_of_frame, frame,
        intern_groups(scopes, &scopes->places, KEY_FRAME, &(struct key_input){.frame = frame}));
}

uint32_t scope_of_sample(struct scopes *scopes, sample_index sample)
{
    const struct hists_request *request = &scopes->hists->request;
    uint32_t scope = context_scope(scopes, sample_bucket(scopes->profile, sample)->context);
    if (!scopes->by_sample)
        return scope;
    size_t count = request->key_count;
    const uint64_t *of_context = (const uint64_t *)scopes->context_scopes.keys + scope * count;
    const uint64_t *known = scopes->sample_scopes.keys;
    uint64_t groups[MAX_SORT_KEYS];
    bool is_as_last = known;
    for (size_t key = 0; key < count; key++) {
        groups[key] = request->keys[key]->level == KEY_SAMPLE
                          ? sample_group(&scopes->groups, key, sample)
                          : of_context[key];
        is_as_last = is_as_last && groups[key] == known[scopes->last_scope * count + key];
    }
    if (!is_as_last)
        scopes->last_scope = intern(&scopes->sample_scopes, groups, groups_size(scopes->hists));
    return scopes->last_scope;
}

void scopes_join(const struct scopes *scopes, uint32_t scope, uint32_t place, uint64_t *groups)
{
    size_t count = groups_size(scopes->hists) / sizeof(uint64_t);
    const uint64_t *of_scope = (const uint64_t *)scopes_table(scopes)->keys + scope * count;
    const uint64_t *of_place = (const uint64_t *)scopes->places.keys + place * count;
    for (size_t i = 0; i < count; i++)
        groups[i] = of_scope[i] | of_place[i];
}

struct event_samples scopes_candidates(const struct scopes *scopes, struct series series)
{
    const struct event_samples *only = &scopes->hists->storage->only_samples;
    return only->indexes ? *only : event_samples_of(scopes->profile, series.event);
}

struct grouping cells_by_scope(struct scopes *scopes, struct series series)
{
    const uint32_t *starts = shape_event_cells(scopes->profile, scopes->shape, series.event);
    const struct cost *costs = shape_selected_costs(scopes->shape, scopes->hists->selection);
    uint32_t first = starts[0], count = starts[1] - first;
    uint32_t *of_cell = xreallocarray(NULL, count, sizeof *of_cell);
    for (uint32_t i = 0; i < count; i++) {
        context_id context = scopes->shape->cells[first + i].context;
        bool counts =
            costs[first + i].samples && series_has(series, &scopes->profile->contexts[context]);
        of_cell[i] = counts ? context_scope(scopes, context) : NO_ID;
    }
    uint32_t scope_count = scopes->context_scopes.count;
    struct grouping cells = grouping_of(of_cell, count, scope_count);
    for (uint32_t i = 0; first && i < cells.starts[scope_count]; i++)
        cells.members[i] += first;
    free(of_cell);
    return cells;
}

struct grouping samples_by_scope(struct scopes *scopes, struct series series)
{
    const struct profile *profile = scopes->profile;
    struct event_samples samples = scopes_candidates(scopes, series);
    uint32_t *of_sample = xreallocarray(NULL, samples.count, sizeof *of_sample);
    size_t done = 0;
    for (; done < samples.count && !job_cancelled(scopes->job); done++) {
        sample_index sample = event_sample_at(samples, done);
        prefetch(sample_bucket(
            profile, event_sample_at(samples, MIN(done + LOOK_AHEAD, samples.count - 1))));
        bool counts = selection_has_sample(scopes->hists->selection, sample) &&
                      series_has(series, sample_context(profile, sample));
        of_sample[done] = counts ? scope_of_sample(scopes, sample) : NO_ID;
    }
    uint32_t scope_count = scopes_table(scopes)->count;
    struct grouping grouping = grouping_of(of_sample, done, scope_count);
    for (uint32_t i = 0; samples.indexes && i < grouping.starts[scope_count]; i++)
        grouping.members[i] = samples.indexes[grouping.members[i]];
    free(of_sample);
    return grouping;
}

void items_of_cells(const struct scopes *scopes, const struct grouping *cells, uint32_t scope,
                    scope_items *items)
{
    const struct cost *costs = shape_selected_costs(scopes->shape, scopes->hists->selection);
    size_t count;
    const uint32_t *members = grouping_members(cells, scope, &count);
    items->count = 0;
    vec_reserve(items, count);
    for (size_t i = 0; i < count; i++)
        items->items[i] =
            (struct scope_item){scopes->shape->cells[members[i]].node, costs[members[i]]};
    items->count = count;
}

void items_of_samples(struct scopes *scopes, const struct grouping *samples, uint32_t scope,
                      const struct latency_meter *latency, scope_items *items)
{
    const struct shape *shape = scopes->shape;
    const bucket_id *buckets = scopes->profile->samples.bucket;
    size_t count;
    const sample_index *members = grouping_members(samples, scope, &count);
    id_memo_reset(scopes->item_of_cell, shape->cell_count);
    scopes->unsorted.count = scopes->order.count = items->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + 2 * LOOK_AHEAD < count) {
            prefetch(&shape->cell_of_bucket[buckets[members[i + 2 * LOOK_AHEAD]]]);
            uint32_t near = shape->cell_of_bucket[buckets[members[i + LOOK_AHEAD]]];
            prefetch(&scopes->item_of_cell->values[near]);
            prefetch(&shape->cells[near]);
        }
        uint32_t cell = shape->cell_of_bucket[buckets[members[i]]];
        uint32_t item = id_memo_get(scopes->item_of_cell, cell);
        if (item == NO_ID) {
            item = id_memo_set(scopes->item_of_cell, cell, (uint32_t)scopes->unsorted.count);
            vec_push(&scopes->unsorted, {shape->cells[cell].node});
            vec_push(&scopes->order, {.start = cell, .value = item});
        }
        struct cost cost = selection_sample_cost(scopes->hists->selection, members[i]);
        cost.period = latency ? latency_of(latency, members[i]) : cost.period;
        cost_add(&scopes->unsorted.items[item].cost, cost);
    }
    ranges_sort(&scopes->order);
    vec_each (place, &scopes->order)
        vec_push(items, scopes->unsorted.items[place->value]);
}
