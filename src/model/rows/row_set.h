/* The rows that a question's search leaves, and what their percentages are of. The hists stay as
 * they are, so several sets may be made from them. */
#pragma once

#include "base/arena.h"
#include "model/rows/hists.h"
#include "model/rows/question.h"

struct row_set {
    const struct hists *hists;
    struct hist_entry **rows; /* unsorted; in a hierarchy, its top level */
    size_t count;
    /* For each series. */
    const struct cost *kept; /* the Self of these rows */
    const struct cost *totals;
    uint64_t *latencies; /* the totals of those, or NULL */
    struct arena arena;
};

void row_set_init(struct row_set *set, const struct hists *hists, const struct question *question);
void row_set_deinit(struct row_set *set);

/* What a METRIC that is a share is a share of. */
static inline uint64_t row_set_whole(const struct row_set *set, const struct metric *metric,
                                     size_t series)
{
    return metric->is_latency ? set->latencies[series] : set->totals[series].period;
}

/* How many of the keys ROW settles. */
static inline size_t row_key_count(const struct hists *hists, const struct hist_entry *row)
{
    return hists->request.hierarchy ? row->depth + 1 : hists->request.key_count;
}
