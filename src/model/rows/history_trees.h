/* The branch histories of a report's samples, merged by address into a tree for each row. Any
 * number of threads may read them. */
#pragma once

#include "model/machine/branch_history.h"
#include "model/rows/call_tree.h"

/* Of the first series. */
struct history_trees *history_trees_create(const struct hists *hists, bool oldest_first);
/* Takes NULL. */
void history_trees_destroy(struct history_trees *trees);

struct call_branch *history_root(const struct history_trees *trees, const struct hist_entry *row);
struct call_branch *history_children(const struct history_trees *trees,
                                     const struct call_branch *branch, size_t *count);
/* Appends such as " (predicted:50.0%)" or " (cycles:4 iter:3 avg_cycles:12)", or nothing. */
void history_describe(const struct history_trees *trees, const struct call_branch *branch,
                      struct text *out);
struct history_counts history_row_counts(const struct history_trees *trees,
                                         const struct hist_entry *row);
