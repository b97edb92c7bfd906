/* The text of `diff`: absolute changes by default, or else perf's columns. */
#pragma once

#include "model/rows/diff.h"
#include "model/rows/plan.h"
#include "model/rows/row_set.h"

#include <stdio.h>

/* As for perf's --compute. */
enum diff_computation {
    COMPUTE_OURS,
    COMPUTE_DELTA,
    COMPUTE_DELTA_ABS,
    COMPUTE_RATIO,
    COMPUTE_WEIGHTED
};

struct diff_layout {
    enum diff_computation computation;
    int64_t weights[DIFF_SIDES];
    bool show_periods, show_formula, baseline_only;
    unsigned order; /* the recording whose change orders the rows; 0 for the old one's cost */
    const char *separator; /* or NULL, to align the columns */
};

/* ROWS have a series for each input; all are compared with the first. Reorders them. */
void print_diff_table(const struct row_set *rows, const struct row_plan *plan,
                      const struct diff_layout *layout, FILE *stream);
