#include "print/text/diff_grid.h"

#include "model/rows/hists_sort.h"

#include <inttypes.h>
#include <math.h>

/* What a row's numbers are made from. */
struct diff_comparison {
    const struct diff_grid *grid;
    size_t input; /* the new one */
    struct cost old, new;
    struct diff_change change;
};

static uint64_t run_total(const struct diff_grid *grid, size_t input)
{
    return diff_mean(&grid->runs, MIN(input, DIFF_NEW), grid->totals[input].period);
}

static void format_side(const struct diff_comparison *row, enum diff_side side, struct text *out)
{
    uint64_t period = side == DIFF_OLD ? row->old.period : row->new.period;
    if (row->grid->basis == DIFF_SHARES)
        text_printf(out, "%.2f%%",
                    percent_of(period, run_total(row->grid, side == DIFF_OLD ? 0 : row->input)));
    else if (period)
        diff_format_cost(period, row->grid->as_time, out);
    else
        text_append_char(out, '-');
}

static void format_old(const struct diff_comparison *row, struct text *out)
{
    format_side(row, DIFF_OLD, out);
}

static void format_new(const struct diff_comparison *row, struct text *out)
{
    format_side(row, DIFF_NEW, out);
}

static void format_change(const struct diff_comparison *row, struct text *out)
{
    diff_format(&row->change, row->grid->basis, row->grid->as_time, out);
}

static void format_growth(const struct diff_comparison *row, struct text *out)
{
    diff_format_growth(&row->change, out);
}

static void format_margin(const struct diff_comparison *row, struct text *out)
{
    diff_format_margin(&row->change, row->grid->basis, row->grid->as_time, out);
}

static void format_verdict(const struct diff_comparison *row, struct text *out)
{
    text_append(out, diff_verdict(&row->change));
}

static void format_old_period(const struct diff_comparison *row, struct text *out)
{
    text_append_decimal(out, row->old.period, 0, ' ');
}

static void format_new_period(const struct diff_comparison *row, struct text *out)
{
    if (row->new.samples || row->grid->layout->computation == COMPUTE_OURS)
        text_append_decimal(out, row->new.period, 0, ' ');
}

static void format_baseline(const struct diff_comparison *row, struct text *out)
{
    if (row->old.samples)
        format_old(row, out);
}

static void format_delta(const struct diff_comparison *row, struct text *out)
{
    if (row->new.samples)
        format_change(row, out);
}

static double ratio(const struct diff_comparison *row)
{
    return row->old.period ? (double)row->new.period / (double)row->old.period : 0;
}

static double weighted(const struct diff_comparison *row)
{
    const int64_t *weights = row->grid->layout->weights;
    double before = (double)weights[DIFF_OLD] * (double)row->old.period;
    double after = (double)weights[DIFF_NEW] * (double)row->new.period;
    return row->old.samples ? after - before : 0;
}

static void format_ratio(const struct diff_comparison *row, struct text *out)
{
    if (row->new.samples)
        text_printf(out, row->old.samples ? "%.6f" : "N/A", ratio(row));
}

static void format_weighted(const struct diff_comparison *row, struct text *out)
{
    if (row->new.samples)
        text_printf(out, row->old.samples ? "%.0f" : "N/A", weighted(row));
}

static double delta(const struct diff_comparison *row)
{
    return row->change.percent;
}

static double delta_size(const struct diff_comparison *row)
{
    return fabs(row->change.percent);
}

static void spell_delta(const struct diff_comparison *row, struct text *out)
{
    text_printf(out, "(%" PRIu64 " * 100 / %" PRIu64 ") - (%" PRIu64 " * 100 / %" PRIu64 ")",
                row->new.period, run_total(row->grid, row->input), row->old.period,
                run_total(row->grid, DIFF_OLD));
}

static void spell_ratio(const struct diff_comparison *row, struct text *out)
{
    text_printf(out, "%" PRIu64 " / %" PRIu64, row->new.period, row->old.period);
}

static void spell_weighted(const struct diff_comparison *row, struct text *out)
{
    const int64_t *weights = row->grid->layout->weights;
    text_printf(out, "(%" PRIu64 " * %" PRId64 ") - (%" PRIu64 " * %" PRId64 ")", row->new.period,
                weights[DIFF_NEW], row->old.period, weights[DIFF_OLD]);
}

static const struct {
    struct diff_column column;
    double (*rank)(const struct diff_comparison *row);
    void (*spell)(const struct diff_comparison *row, struct text *out);
} computations[] = {
    [COMPUTE_DELTA] = {{"Delta", 7, format_delta}, delta, spell_delta},
    [COMPUTE_DELTA_ABS] = {{"Delta Abs", 9, format_delta}, delta_size, spell_delta},
    [COMPUTE_RATIO] = {{"Ratio", 14, format_ratio}, ratio, spell_ratio},
    [COMPUTE_WEIGHTED] = {{"Weighted diff", 14, format_weighted}, weighted, spell_weighted},
};

static void format_formula(const struct diff_comparison *row, struct text *out)
{
    if (row->new.samples)
        computations[row->grid->layout->computation].spell(row, out);
}

static void add_column(struct diff_grid *grid, struct diff_column column, size_t input)
{
    int heading = (int)strlen(column.heading) + (grid->columns.count ? 0 : (int)strlen("# "));
    if (grid->inputs > DIFF_SIDES)
        column.width = MAX(column.width, heading + snprintf(NULL, 0, "/%zu", input));
    column.input = input;
    vec_push(&grid->columns, column);
}

static void choose_columns(struct diff_grid *grid)
{
    static const struct diff_column ours[] = {{"New", 8, format_new},
                                              {"Change", 9, format_change},
                                              {"Interval", 9, format_margin},
                                              {"Growth", 6, format_growth},
                                              {"Verdict", 7, format_verdict}};
    const struct diff_layout *layout = grid->layout;
    bool as_perf = layout->computation != COMPUTE_OURS;
    add_column(grid,
               as_perf ? (struct diff_column){"Baseline", 10, format_baseline}
                       : (struct diff_column){"Old", 10, format_old},
               DIFF_OLD);
    for (size_t input = DIFF_NEW; input < grid->inputs; input++) {
        for (size_t i = 0; !as_perf && i < ARRAY_SIZE(ours); i++)
            if (ours[i].format != format_margin || profile_compares_sets(grid->hists->profile))
                add_column(grid, ours[i], input);
        if (layout->show_periods && input == DIFF_NEW)
            add_column(grid, (struct diff_column){"Base period", 14, format_old_period}, DIFF_OLD);
        if (as_perf)
            add_column(grid, computations[layout->computation].column, input);
        if (layout->show_formula)
            add_column(grid, (struct diff_column){"Formula", 70, format_formula}, input);
        if (layout->show_periods)
            add_column(grid, (struct diff_column){"Period", 14, format_new_period}, input);
    }
}

static struct cost cost_in(const struct diff_grid *grid, const struct hist_entry *row, size_t input)
{
    return grid->plan->children ? row->values[input].children : row->values[input].self;
}

static struct diff_comparison compare_row(const struct diff_grid *grid,
                                          const struct hist_entry *row, size_t input)
{
    struct diff_comparison compared = {grid, input, cost_in(grid, row, DIFF_OLD),
                                       cost_in(grid, row, input)};
    const struct cost totals[DIFF_SIDES] = {grid->totals[DIFF_OLD], grid->totals[input]};
    compared.change =
        input == DIFF_NEW
            ? diff_row(grid->hists, grid->totals, row, grid->plan->children, grid->basis)
            : diff_costs(&(struct diff_runs){0}, compared.old, compared.new, totals, grid->basis);
    compared.old.period = diff_mean(&grid->runs, DIFF_OLD, compared.old.period);
    compared.new.period = diff_mean(&grid->runs, MIN(input, DIFF_NEW), compared.new.period);
    return compared;
}

/* perf's order: by the computed column, and last the rows that its recording lacks. */
static int compare_changes(const struct diff_comparison *a, const struct diff_comparison *b)
{
    enum diff_computation computation = a->grid->layout->computation;
    if (computation == COMPUTE_OURS)
        return diff_change_order(&a->change, &b->change);
    if (!a->new.samples || !b->new.samples)
        return COMPARE(b->new.samples > 0, a->new.samples > 0);
    return COMPARE(computations[computation].rank(b), computations[computation].rank(a));
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct diff_grid *grid = context;
    const struct hist_entry *left_row = *(struct hist_entry *const *)left;
    const struct hist_entry *right_row = *(struct hist_entry *const *)right;
    struct diff_comparison a = compare_row(grid, left_row, grid->layout->order);
    struct diff_comparison b = compare_row(grid, right_row, grid->layout->order);
    int order = a.input == DIFF_OLD ? 0 : compare_changes(&a, &b);
    if (!order && (a.input == DIFF_OLD || !a.new.samples))
        order = COMPARE(b.old.period, a.old.period);
    for (size_t i = 0; !order && i < row_key_count(grid->hists, left_row); i++)
        order = sort_key_order(grid->hists->request.keys[i], grid->hists->profile,
                               left_row->groups[i], right_row->groups[i]);
    return order;
}

static bool is_shown(const struct diff_grid *grid, const struct hist_entry *row)
{
    if (grid->layout->baseline_only && !cost_in(grid, row, DIFF_OLD).samples)
        return false;
    for (size_t input = 0; input < grid->inputs; input++) {
        struct cost cost = cost_in(grid, row, input);
        if (cost.samples && percent_of(cost.period, grid->totals[input].period) >=
                                grid->plan->question->percent_limit)
            return true;
    }
    return false;
}

static void sort_rows(struct diff_grid *grid, struct hist_entry **rows, size_t count)
{
    const struct row_plan *plan = grid->plan;
    const struct row_column *lead = &plan->lead;
    if (lead->key || (lead->metric && plan->lead_member < grid->inputs)) {
        const struct hists_order order[] = {
            {lead->metric, lead->key ? lead->index : plan->lead_member, false},
            {&metrics[METRIC_OVERHEAD], DIFF_NEW, false}};
        hists_sort_rows(grid->hists, rows, count, order, ARRAY_SIZE(order));
    } else if (grid->layout->computation == COMPUTE_OURS && grid->layout->order == DIFF_NEW) {
        diff_sort_rows(grid->hists, rows, count, plan->children, grid->basis);
    } else {
        qsort_r(rows, count, sizeof(struct hist_entry *), compare_rows, grid);
    }
}

static void list_rows(struct diff_grid *grid, struct hist_entry **rows, size_t count)
{
    if (count > 1)
        sort_rows(grid, rows, count);
    for (size_t i = 0; i < count; i++) {
        if (!is_shown(grid, rows[i]))
            continue;
        vec_push(&grid->rows, rows[i]);
        list_rows(grid, rows[i]->children, rows[i]->child_count);
    }
}

void diff_grid_init(struct diff_grid *grid, const struct row_set *rows, const struct row_plan *plan,
                    const struct diff_layout *layout)
{
    const struct hists *hists = rows->hists;
    const struct profile_event *event = &hists->profile->events[hists->request.series->event];
    bool as_perf = layout->computation != COMPUTE_OURS;
    *grid = (struct diff_grid){
        .hists = hists,
        .plan = plan,
        .layout = layout,
        .inputs = profile_compares_sets(hists->profile) ? DIFF_SIDES : hists->request.series_count,
        .runs = diff_runs_of_rows(hists, rows->totals),
        .totals = rows->totals,
        .basis = as_perf || plan->question->shares ? DIFF_SHARES : DIFF_ABSOLUTE,
        .as_time = event->counts_nanoseconds};
    list_rows(grid, rows->rows, rows->count);
    choose_columns(grid);
}

void diff_grid_deinit(struct diff_grid *grid)
{
    vec_deinit(&grid->columns);
    vec_deinit(&grid->rows);
}

void diff_grid_format(const struct diff_grid *grid, const struct hist_entry *row,
                      const struct diff_column *column, struct text *out)
{
    struct diff_comparison compared = compare_row(grid, row, column->input);
    column->format(&compared, out);
}
