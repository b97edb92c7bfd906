/* The rows of a report: selected samples grouped by sort keys, with Self and Children. */
#pragma once

#include "model/profile/metric.h"
#include "model/rows/key_table.h"
#include "model/stacks/call_forest.h"

struct hists_request {
    const struct sort_key *keys[MAX_SORT_KEYS];
    size_t key_count;
    const struct series *series; /* copied; each names its event */
    size_t series_count;
    size_t sum_count;   /* of hist_values.sums: see extra_sums.h. Not for branches */
    bool children;      /* add up Children; off in a hierarchy, and with branch keys */
    bool callchains;    /* keep forests, for call_tree_of_row */
    bool defers_chains; /* ...but make each only when a tree first needs it */
    bool by_address;    /* keep those apart by address, for trees by address or source line */
    bool whole_waits; /* a wait's Self is not that of the code that waited, but of what it called */
    bool hierarchy;   /* one level for each key */
    bool branches;    /* rows of branches and not of samples: see branches.h */
    /* Unless 0: where a key tells samples apart and makes far more rows than this, make only so
     * many with the most Self, and those that tie with them. */
    size_t leading_rows;
};

struct hist_entry {
    const uint64_t *groups;     /* one for each key; in a hierarchy, valid up to `depth` */
    struct hist_values *values; /* one for each series */
    /* Where a key tells addresses apart, the costliest frame of the row's costliest function.
     * Otherwise, and for an inner row of a hierarchy, NO_ID. */
    frame_id frame;
    uint32_t index; /* as in call_node.row; NO_ID for an inner row of a hierarchy */
    uint32_t depth; /* in a hierarchy, the key that it shows */
    struct hist_entry **children;
    size_t child_count;
};

struct hists {
    const struct selection *selection;
    struct profile *profile;
    struct hists_request request;
    struct hist_entry **rows; /* in a hierarchy, its top level */
    size_t row_count;
    bool is_partial;                       /* it has only the leading rows */
    struct cost *totals, *relative_totals; /* for each series: see selection_total */
    struct hist_values *sum_totals;        /* likewise: the latency, and the accesses of all rows */
    /* With callchains that are not deferred, one for each series: a tree for each group of the keys
     * that do not depend on the frame. Under the key `comm` alone, a node's row thus names its
     * command. */
    struct call_forest *forests;
    struct hist_entry *entries; /* by index */
    uint32_t entry_count;
    /* Of the first two series, over all rows of all levels: for a diff of sets. */
    double self_sum, children_sum;
    struct hists_storage *storage;
};

/* The rows come unsorted. */
struct hists *hists_create(const struct selection *selection, const struct hists_request *request,
                           struct job *job);
void hists_destroy(struct hists *hists);

/* Adds the Self of MORE to SUM, for each series. Any extra sums that are new lie in ARENA. */
void hists_add_values(const struct hists *hists, struct hist_values *sum,
                      const struct hist_values *more, struct arena *arena);

/* INDEX is the key's. */
void hists_label(const struct hists *hists, const struct hist_entry *row, size_t index,
                 struct text *out);
/* The position of KEY among the request's keys, or -1. */
int hists_key_index(const struct hists *hists, const struct sort_key *key);
/* The row's function, if the keys settle it; otherwise NO_ID. */
function_id hists_row_function(const struct hists *hists, const struct hist_entry *row);
