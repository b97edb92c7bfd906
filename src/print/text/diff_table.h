/* The text of `diff`: absolute changes by default, or else perf's columns. */
#pragma once

#include "model/rows/diff.h"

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
    bool shares, children, relative;
    bool show_periods, baseline_only;
    double percent_limit;  /* rows below it on both sides are left out */
    const char *separator; /* or NULL, to align the columns */
};

/* The series of HISTS are those of diff_series. Reorders its rows. */
void print_diff_table(struct hists *hists, const struct diff_layout *layout, FILE *stream);

/* ROW's keys with spaces between them; not escaped. */
void diff_row_name(const struct hists *hists, const struct hist_entry *row, struct text *out);
