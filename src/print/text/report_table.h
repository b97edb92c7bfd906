/* One event's table of the text report, as its files share it: report_rows.c chooses the rows,
 * report_table.c lays them out and report_chains.c draws the callchains under each. */
#pragma once

#include "model/branch/branches.h"
#include "model/rows/row_set.h"
#include "print/text/layout.h"
#include "print/text/report.h"

struct report_table {
    const struct row_plan *plan;
    const struct report_style *style;
    struct hists *hists;
    struct row_set found;
    size_t main_series; /* the one that orders the rows, and that the percent limit is about */
    const struct cost *totals;     /* what percentages are of, for each series */
    VEC(struct hist_entry *) rows; /* as printed, but with those under the percent limit */
    uint32_t elided_keys;          /* a bit for each key that the heading already gives */
    int *widths;                   /* by column */
    struct row_ipc *ipc;           /* by the index of a row, or NULL */
    struct history_trees *history; /* or NULL */
};

void report_table_measure(struct report_table *table, struct job *job);
void report_table_heading(const struct report_table *table, struct text *out);
/* Nothing for a row under the percent limit. Any number of threads may call it. */
void report_table_row(const struct report_table *table, const struct hist_entry *row,
                      struct text *out);
bool report_row_is_shown(const struct report_table *table, const struct hist_entry *row);
