/* Orders the rows of a report. */
#pragma once

#include "model/rows/hists.h"

/* One criterion of the rows' order: a metric, largest first, or else a key, in its own order. */
struct hists_order {
    const struct metric *metric;
    size_t index; /* the metric's series, or the key */
    bool reversed;
};

/* Sorts every level by the criteria, then by all keys. */
void hists_sort(struct hists *hists, const struct hists_order *order, size_t count);
/* Sorts a caller's own list of the rows likewise, leaving HISTS as it is. */
void hists_sort_rows(const struct hists *hists, struct hist_entry **rows, size_t row_count,
                     const struct hists_order *order, size_t count);
