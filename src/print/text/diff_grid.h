/* What the table of `diff` holds: its rows in their order, and its columns of numbers. */
#pragma once

#include "print/text/diff_table.h"

struct diff_comparison;

struct diff_column {
    const char *heading;
    int width;
    void (*format)(const struct diff_comparison *row, struct text *out);
    size_t input;
};

struct diff_grid {
    const struct hists *hists;
    const struct row_plan *plan;
    const struct diff_layout *layout;
    VEC(const struct hist_entry *) rows; /* as printed */
    VEC(struct diff_column) columns;
    size_t inputs;
    const struct cost *totals; /* summed over the runs */
    struct diff_runs runs;
    enum diff_basis basis;
    bool as_time;
};

/* Reorders ROWS, and points into all three. */
void diff_grid_init(struct diff_grid *grid, const struct row_set *rows, const struct row_plan *plan,
                    const struct diff_layout *layout);
void diff_grid_deinit(struct diff_grid *grid);
void diff_grid_format(const struct diff_grid *grid, const struct hist_entry *row,
                      const struct diff_column *column, struct text *out);
