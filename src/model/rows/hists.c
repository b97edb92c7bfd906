#include "model/rows/hists.h"

#include "model/profile/cache.h"
#include "model/profile/function_order.h"
#include "model/rows/branch_rows.h"
#include "model/rows/hists_storage.h"
#include "model/rows/sample_rows.h"
#include "model/stacks/shape.h"

static uint64_t *new_sums(const struct hists *hists, struct arena *arena)
{
    size_t count = hists->request.sum_count;
    return count ? arena_alloc(arena, count * sizeof(uint64_t)) : NULL;
}

uint32_t hists_row_with(struct hists *hists, const uint64_t *groups)
{
    struct hists_storage *storage = hists->storage;
    uint32_t row = intern(&storage->groups, groups, groups_size(hists));
    while (storage->values.count < storage->groups.count * hists->request.series_count)
        vec_push(&storage->values, {.sums = new_sums(hists, &storage->arena)});
    return row;
}

void hists_add(struct hists *hists, size_t series, const struct key_input *input, struct cost cost)
{
    uint64_t groups[MAX_SORT_KEYS] = {0};
    for (size_t i = 0; i < hists->request.key_count; i++)
        groups[i] = hists->request.keys[i]->group(hists->request.keys[i], hists->profile, input);
    uint32_t row = hists_row_with(hists, groups);
    cost_add(&hists_values(hists, row, series)->self, cost);
    if (hists->storage->weighs_frames)
        row_frames_add(&hists->storage->frames, row, input->frame,
                       (struct frame_weight){cost.period, 0});
}

static struct row_nodes index_forest(const struct hists *hists, const struct call_forest *forest)
{
    struct row_nodes index;
    uint32_t *rows = NEW(uint32_t, forest->count);
    for (uint32_t i = 0; i < forest->count; i++)
        rows[i] = forest->nodes[i].row;
    index.through = grouping_of(rows, forest->count, hists->entry_count);
    for (uint32_t i = 0; i < forest->count; i++) {
        const struct call_node *owner = &forest->nodes[i];
        bool has_samples = owner->self.samples;
        while (has_samples && !takes_self_cost(hists->profile, owner->frame) &&
               owner->parent != NO_ID)
            owner = &forest->nodes[owner->parent];
        rows[i] = has_samples ? owner->row : NO_ID;
    }
    index.ending = grouping_of(rows, forest->count, hists->entry_count);
    free(rows);
    return index;
}

void hists_add_values(const struct hists *hists, struct hist_values *sum,
                      const struct hist_values *more, struct arena *arena)
{
    for (size_t i = 0; i < hists->request.series_count; i++) {
        sum[i].sums = sum[i].sums ?: new_sums(hists, arena);
        for (size_t extra = 0; extra < hists->request.sum_count; extra++)
            sum[i].sums[extra] += more[i].sums[extra];
        cost_add(&sum[i].self, more[i].self);
        sum[i].kernel_period += more[i].kernel_period;
        sum[i].user_period += more[i].user_period;
    }
}

/* Replaces the top level by rows that gather it by the groups up to DEPTH. */
static void add_level(struct hists *hists, uint32_t depth)
{
    struct arena *arena = &hists->storage->arena;
    size_t series_count = hists->request.series_count;
    struct intern_table prefixes = {0};
    uint32_t *parent_of = NEW(uint32_t, hists->row_count);
    for (size_t i = 0; i < hists->row_count; i++)
        parent_of[i] = intern(&prefixes, hists->rows[i]->groups, (depth + 1) * sizeof(uint64_t));
    struct grouping families = grouping_of(parent_of, hists->row_count, prefixes.count);

    struct hist_entry **parents = arena_alloc(arena, prefixes.count * sizeof *parents);
    for (uint32_t i = 0; i < prefixes.count; i++) {
        size_t count;
        const uint32_t *members = grouping_members(&families, i, &count);
        struct hist_entry *parent = arena_copy(arena, hists->rows[members[0]], sizeof *parent);
        parent->values = arena_alloc(arena, series_count * sizeof *parent->values);
        parent->children = arena_alloc(arena, count * sizeof *parent->children);
        parent->child_count = count;
        parent->frame = parent->index = NO_ID;
        parent->depth = depth;
        for (size_t child = 0; child < count; child++) {
            parent->children[child] = hists->rows[members[child]];
            hists_add_values(hists, parent->values, parent->children[child]->values, arena);
        }
        parents[i] = parent;
    }
    hists->rows = parents;
    hists->row_count = prefixes.count;
    grouping_deinit(&families);
    free(parent_of);
    intern_deinit(&prefixes);
}

static void make_entries(struct hists *hists)
{
    struct hists_storage *storage = hists->storage;
    const struct hists_request *request = &hists->request;
    uint32_t depth =
        request->hierarchy && request->key_count ? (uint32_t)request->key_count - 1 : 0;
    hists->row_count = hists->entry_count = storage->groups.count;
    hists->entries = arena_alloc(&storage->arena, hists->entry_count * sizeof *hists->entries);
    hists->rows = arena_alloc(&storage->arena, hists->row_count * sizeof *hists->rows);
    for (uint32_t i = 0; i < hists->entry_count; i++) {
        hists->entries[i] = (struct hist_entry){
            .groups = (const uint64_t *)storage->groups.keys + i * MAX(request->key_count, 1),
            .values = hists_values(hists, i, 0),
            .frame = NO_ID,
            .index = i,
            .depth = depth,
        };
        hists->rows[i] = &hists->entries[i];
        for (size_t series = 0; series < MIN(request->series_count, 2); series++) {
            const struct hist_values *values = &hists->entries[i].values[series];
            hists->self_sum += (depth + 1.0) * (double)values->self.period;
            hists->children_sum += (double)values->children.period;
        }
    }
    if (storage->weighs_frames)
        row_frames_choose(&storage->frames, hists);
    row_frames_deinit(&storage->frames);
    while (depth--)
        add_level(hists, depth);
    for (size_t i = 0; hists->forests && i < request->series_count; i++)
        storage->row_nodes[i] = index_forest(hists, &hists->forests[i]);
}

static struct hists *create_empty(const struct selection *selection,
                                  const struct hists_request *request)
{
    struct hists *hists = NEW(struct hists, 1);
    *hists = (struct hists){selection, selection->profile, *request,
                            .storage = NEW(struct hists_storage, 1)};
    struct arena *arena = &hists->storage->arena;
    size_t count = request->series_count;
    hists->request.series = arena_copy(arena, request->series, count * sizeof *request->series);
    hists->request.children &= !request->hierarchy && !request->branches;
    hists->request.callchains &= !request->branches;
    hists->storage->weighs_frames =
        sort_keys_needs(request->keys, request->key_count) & NEEDS_ADDRESSES;
    hists->totals = arena_alloc(arena, count * sizeof *hists->totals);
    hists->relative_totals = arena_alloc(arena, count * sizeof *hists->totals);
    hists->sum_totals = arena_alloc(arena, count * sizeof *hists->sum_totals);
    for (size_t i = 0; i < count; i++) {
        hists->sum_totals[i].sums = new_sums(hists, arena);
        hists->totals[i] = selection_total(selection, request->series[i], false);
        hists->relative_totals[i] = selection_total(selection, request->series[i], true);
    }
    if (count > 1 || request->sum_count || request->hierarchy)
        hists->request.leading_rows = 0;
    if (hists->request.callchains && request->defers_chains) {
        hists->storage->deferred = deferred_chains_create(count);
    } else if (hists->request.callchains) {
        hists->forests = arena_alloc(arena, count * sizeof *hists->forests);
        for (size_t i = 0; i < count; i++)
            hists->forests[i].profile = hists->profile;
        hists->storage->row_nodes = arena_alloc(arena, count * sizeof(struct row_nodes));
    }
    return hists;
}

struct filling {
    struct hists *hists;
    struct job *job;
};

/* Names are ranked for the sort that follows while the rows are added up. */
static void fill_half(void *context, size_t half, unsigned worker UNUSED)
{
    const struct filling *filling = context;
    struct hists *hists = filling->hists;
    if (half) {
        profile_rank_functions(hists->profile);
    } else if (hists->request.branches) {
        branch_rows_add(hists, filling->job);
    } else {
        profile_lock(hists->profile);
        sample_rows_add(hists, filling->job);
        profile_unlock(hists->profile);
    }
}

struct hists *hists_create(const struct selection *selection, const struct hists_request *request,
                           struct job *job)
{
    struct hists *hists = create_empty(selection, request);
    bool ranks = false;
    for (size_t i = 0; i < request->key_count; i++)
        ranks |= request->keys[i] == symbol_key || request->keys[i]->is_function_and_offset;
    bool whole = job_parallel(job, 1 + ranks, fill_half, &(struct filling){hists, job});
    if (!whole) {
        hists_destroy(hists);
        return NULL;
    }
    make_entries(hists);
    return hists;
}

struct hists *hists_of_samples(const struct selection *selection,
                               const struct hists_request *request, struct event_samples only)
{
    struct hists *hists = create_empty(selection, request);
    hists->storage->only_samples = only;
    fill_half(&(struct filling){hists, NULL}, 0, 0);
    make_entries(hists);
    return hists;
}

void hists_destroy(struct hists *hists)
{
    if (!hists)
        return;
    struct hists_storage *storage = hists->storage;
    for (size_t i = 0; hists->forests && i < hists->request.series_count; i++) {
        free(hists->forests[i].nodes);
        grouping_deinit(&storage->row_nodes[i].through);
        grouping_deinit(&storage->row_nodes[i].ending);
    }
    deferred_chains_destroy(storage->deferred);
    intern_deinit(&storage->groups);
    vec_deinit(&storage->values);
    row_frames_deinit(&storage->frames);
    arena_deinit(&storage->arena);
    free(storage);
    free(hists);
}

void hists_label(const struct hists *hists, const struct hist_entry *row, size_t index,
                 struct text *out)
{
    const struct sort_key *key = hists->request.keys[index];
    uint64_t group = row->groups[index];
    if (key->is_summed && __builtin_mul_overflow(group, row->values[0].self.samples, &group))
        group = UINT64_MAX;
    key->label(key, hists->profile, group, out);
}

int hists_key_index(const struct hists *hists, const struct sort_key *key)
{
    for (size_t i = 0; i < hists->request.key_count; i++)
        if (hists->request.keys[i] == key)
            return (int)i;
    return -1;
}

function_id hists_row_function(const struct hists *hists, const struct hist_entry *row)
{
    size_t settled = hists->request.hierarchy ? row->depth + 1 : hists->request.key_count;
    for (size_t i = 0; i < MIN(settled, hists->request.key_count); i++) {
        const struct sort_key *key = hists->request.keys[i];
        if (key == symbol_key)
            return (function_id)row->groups[i];
        if (key->settles_function && row->frame != NO_ID)
            return profile_frame(hists->profile, row->frame)->function;
    }
    return NO_ID;
}
