#include "model/rows/regressions.h"

#include <math.h>

struct judge {
    const struct row_set *rows;
    enum diff_basis basis;
    double limit;
    regression_list found;
};

static void judge_change(struct judge *judge, const struct hist_entry *row,
                         struct diff_change change)
{
    if (change.significant && change.percent > judge->limit)
        vec_push(&judge->found, {row, change.percent});
}

static void judge_rows(struct judge *judge, struct hist_entry **rows, size_t count)
{
    const struct hists *hists = judge->rows->hists;
    diff_sort_rows(hists, rows, count, hists->request.children, judge->basis);
    for (size_t i = 0; i < count; i++) {
        judge_change(
            judge, rows[i],
            diff_row(hists, judge->rows->totals, rows[i], hists->request.children, judge->basis));
        if (rows[i]->child_count)
            judge_rows(judge, rows[i]->children, rows[i]->child_count);
    }
}

regression_list regressions_find(const struct row_set *rows, enum diff_basis basis,
                                 double limit_percent)
{
    struct judge judge = {rows, basis, limit_percent, {0}};
    struct diff_runs runs = diff_runs_of_rows(rows->hists, rows->totals);
    struct diff_runs kept = diff_runs_of_rows(rows->hists, rows->kept);
    /* What the filters keep varies in its own way, but is measured against the whole. */
    for (int side = 0; side < DIFF_SIDES; side++)
        if (kept.totals[side].mean > 0)
            runs.totals[side].squares =
                kept.totals[side].squares * pow(runs.totals[side].mean / kept.totals[side].mean, 2);
    judge_change(
        &judge, NULL,
        diff_costs(&runs, rows->kept[DIFF_OLD], rows->kept[DIFF_NEW], rows->totals, basis));
    judge_rows(&judge, rows->rows, rows->count);
    return judge.found;
}

void regression_name(const struct hists *hists, const struct regression *regression,
                     struct text *out)
{
    if (!regression->row)
        text_append(out, "the total");
    for (size_t key = 0; regression->row && key < row_key_count(hists, regression->row); key++) {
        text_append(out, key ? " " : "");
        hists_label(hists, regression->row, key, out);
    }
}

size_t diff_empty_input(const struct selection *selection, uint32_t event)
{
    const struct profile *profile = selection->profile;
    size_t judged = profile->options.old_runs ? profile->input_count : DIFF_SIDES;
    for (uint32_t input = 0; input < judged; input++)
        if (!selection_total(selection, (struct series){event, input}, false).samples)
            return input;
    return NO_ID;
}
