#include "model/rows/deferred_chains.h"

#include "model/profile/cache.h"
#include "model/rows/hists_storage.h"

struct scoped_samples {
    struct grouping by_scope;
    uint32_t scope_count;
};

struct deferred_chains {
    struct intern_table scopes; /* empty unless a key tells samples apart */
    struct intern_table made;   /* a series above, and a scope below */
    VEC(struct hists *) hists;
    size_t series_count;
    struct scoped_samples samples[];
};

struct deferred_chains *deferred_chains_create(size_t series_count)
{
    struct deferred_chains *deferred =
        xcalloc(1, sizeof *deferred + series_count * sizeof *deferred->samples);
    deferred->series_count = series_count;
    return deferred;
}

void deferred_chains_destroy(struct deferred_chains *deferred)
{
    if (!deferred)
        return;
    vec_each (hists, &deferred->hists)
        hists_destroy(*hists);
    for (size_t i = 0; i < deferred->series_count; i++)
        grouping_deinit(&deferred->samples[i].by_scope);
    vec_deinit(&deferred->hists);
    intern_deinit(&deferred->made);
    intern_deinit(&deferred->scopes);
    free(deferred);
}

void deferred_chains_keep_samples(struct deferred_chains *deferred, size_t series,
                                  struct grouping by_scope, uint32_t scope_count)
{
    deferred->samples[series] = (struct scoped_samples){by_scope, scope_count};
}

void deferred_chains_take_scopes(struct deferred_chains *deferred, struct intern_table *scopes)
{
    deferred->scopes = *scopes;
    *scopes = (struct intern_table){0};
}

static uint32_t scope_of(const struct hists *hists, const uint64_t *groups)
{
    uint64_t of_scope[MAX_SORT_KEYS] = {0};
    for (size_t i = 0; i < hists->request.key_count; i++)
        if (hists->request.keys[i]->level != KEY_FRAME)
            of_scope[i] = groups[i];
    return intern_find(&hists->storage->deferred->scopes, of_scope, groups_size(hists));
}

static struct hists *make(const struct hists *hists, size_t series, uint32_t scope)
{
    static const sample_index none[1];
    const struct scoped_samples *all = &hists->storage->deferred->samples[series];
    struct event_samples only = {scope == NO_ID ? NULL : none, 0};
    if (scope < all->scope_count)
        only.indexes = grouping_members(&all->by_scope, scope, &only.count);
    struct hists_request request = hists->request;
    request.series += series;
    request.series_count = 1;
    request.sum_count = request.leading_rows = 0;
    request.hierarchy = request.defers_chains = false;
    return hists_of_samples(hists->selection, &request, only);
}

const struct hists *deferred_chains_of(const struct hists *hists, const uint64_t *groups,
                                       size_t series)
{
    struct deferred_chains *deferred = hists->storage->deferred;
    uint32_t scope = scope_of(hists, groups);
    profile_lock(hists->profile);
    uint32_t index = intern_u64(&deferred->made, (uint64_t)series << 32 | scope);
    if (index == deferred->hists.count)
        vec_push(&deferred->hists, make(hists, series, scope));
    const struct hists *made = deferred->hists.items[index];
    profile_unlock(hists->profile);
    return made;
}
