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
    bool show_periods, baseline_only;
    const char *separator; /* or NULL, to align the columns */
};

/* The series of ROWS are those of diff_series. Reorders them. */
void print_diff_table(const struct row_set *rows, const struct row_plan *plan,
                      const struct diff_layout *layout, FILE *stream);
