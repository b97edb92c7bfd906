#include "model/rows/regressions.h"

struct judge {
    const struct row_set *rows;
    enum diff_basis basis;
    double limit;
    regression_list found;
};

static void judge_costs(struct judge *judge, const struct hist_entry *row, struct cost old,
                        struct cost new)
{
    struct diff_change change = diff_costs(old, new, judge->rows->totals, judge->basis);
    if (change.significant && change.percent > judge->limit)
        vec_push(&judge->found, {row, change.percent});
}

static void judge_rows(struct judge *judge, struct hist_entry **rows, size_t count)
{
    const struct hists *hists = judge->rows->hists;
    diff_sort_rows(hists, rows, count, hists->request.children, judge->basis);
    for (size_t i = 0; i < count; i++) {
        const struct hist_values *values = rows[i]->values;
        if (hists->request.children)
            judge_costs(judge, rows[i], values[DIFF_OLD].children, values[DIFF_NEW].children);
        else
            judge_costs(judge, rows[i], values[DIFF_OLD].self, values[DIFF_NEW].self);
        if (rows[i]->child_count)
            judge_rows(judge, rows[i]->children, rows[i]->child_count);
    }
}

regression_list regressions_find(const struct row_set *rows, enum diff_basis basis,
                                 double limit_percent)
{
    struct judge judge = {rows, basis, limit_percent, {0}};
    judge_costs(&judge, NULL, rows->kept[DIFF_OLD], rows->kept[DIFF_NEW]);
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

enum diff_side diff_empty_side(const struct selection *selection, uint32_t event)
{
    struct series series[DIFF_SIDES];
    diff_series(event, series);
    enum diff_side side = DIFF_OLD;
    while (side < DIFF_SIDES && selection_total(selection, series[side], false).samples)
        side++;
    return side;
}
