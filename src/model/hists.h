/* The rows of a report: selected samples grouped by sort keys, with Self and Children. */
#pragma once

#include "model/call_forest.h"
#include "model/metric.h"
#include "model/sort_key.h"

struct hists_request {
    const struct sort_key *keys[MAX_SORT_KEYS];
    size_t key_count;
    const struct series *series; /* copied */
    size_t series_count;
    bool children;   /* add up Children; off in a hierarchy, and with branch keys */
    bool callchains; /* keep forests, for call_tree_of_row */
    bool by_address; /* keep those apart by address, for trees by address or source line */
    bool hierarchy;  /* one level for each key */
    bool branches;   /* rows of branches and not of samples: see branch_rows_add */
};

struct hist_entry {
    const uint64_t *groups;     /* one for each key; in a hierarchy, valid up to `depth` */
    struct hist_values *values; /* one for each series */
    frame_id frame;             /* some frame and context of the row's; what the keys leave open */
    context_id context;         /* is arbitrary */
    uint32_t index;             /* as in call_node.row; NO_ID for an inner row of a hierarchy */
    uint32_t depth;             /* in a hierarchy, the key that it shows */
    struct hist_entry **children;
    size_t child_count;
};

struct hists {
    const struct selection *selection;
    struct profile *profile;
    struct hists_request request;
    struct hist_entry **rows; /* in a hierarchy, its top level */
    size_t row_count;
    struct cost *totals, *relative_totals; /* for each series: see selection_total */
    /* With callchains, one for each series: a tree for each group of the keys that do not depend on
     * the frame. Under the key `comm` alone, a node's row thus names its command. */
    struct call_forest *forests;
    struct hist_entry *entries; /* by index */
    uint32_t entry_count;
    struct hists_storage *storage;
};

/* One criterion of the rows' order: a metric, largest first, or else a key, in its own order. */
struct hists_order {
    const struct metric *metric;
    size_t index; /* the metric's series, or the key */
    bool reversed;
};

/* The rows come unsorted. */
struct hists *hists_create(const struct selection *selection, const struct hists_request *request,
                           struct job *job);
void hists_destroy(struct hists *hists);

/* Sorts every level by the criteria, then by all keys. */
void hists_sort(struct hists *hists, const struct hists_order *order, size_t count);
/* Sorts a caller's own list of the rows likewise, leaving HISTS as it is. */
void hists_sort_rows(const struct hists *hists, struct hist_entry **rows, size_t row_count,
                     const struct hists_order *order, size_t count);
/* INDEX is the key's. */
void hists_label(const struct hists *hists, const struct hist_entry *row, size_t index,
                 struct text *out);
/* The position of KEY among the request's keys, or -1. */
int hists_key_index(const struct hists *hists, const struct sort_key *key);
/* The row's function, if the keys settle it; otherwise NO_ID. */
function_id hists_row_function(const struct hists *hists, const struct hist_entry *row);

/* For branch mode. hists_create calls branch_rows_add, which the branch model defines; it calls
 * hists_add for each edge, and may then set the totals. False if cancelled. */
bool branch_rows_add(struct hists *hists, struct job *job);
void hists_add(struct hists *hists, size_t series, const struct key_input *input, struct cost cost);
