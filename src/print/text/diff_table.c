#include "print/text/diff_table.h"

#include "base/escape.h"
#include "model/rows/hists_sort.h"
#include "print/text/diff_summary.h"
#include "print/text/layout.h"

#include <inttypes.h>
#include <math.h>

struct diff_table;

/* What a row's numbers are made from. */
struct comparison {
    const struct diff_table *table;
    size_t input; /* the new one */
    struct cost old, new;
    struct diff_change change;
};

struct column {
    const char *heading;
    int width;
    void (*format)(const struct comparison *row, struct text *out);
    size_t input;
};

struct diff_table {
    const struct hists *hists;
    const struct row_plan *plan;
    const struct diff_layout *layout;
    VEC(const struct hist_entry *) rows; /* as printed */
    size_t inputs;
    const struct cost *totals; /* summed over the runs */
    struct diff_runs runs;
    enum diff_basis basis;
    bool as_time;
    VEC(struct column) columns;
    size_t key_widths[MAX_SORT_KEYS];
    struct text line, cell, raw;
    bool line_is_empty;
};

static uint64_t run_total(const struct diff_table *table, size_t input)
{
    return diff_mean(&table->runs, MIN(input, DIFF_NEW), table->totals[input].period);
}

static void format_side(const struct comparison *row, enum diff_side side, struct text *out)
{
    uint64_t period = side == DIFF_OLD ? row->old.period : row->new.period;
    if (row->table->basis == DIFF_SHARES)
        text_printf(out, "%.2f%%",
                    percent_of(period, run_total(row->table, side == DIFF_OLD ? 0 : row->input)));
    else if (period)
        diff_format_cost(period, row->table->as_time, out);
    else
        text_append_char(out, '-');
}

static void format_old(const struct comparison *row, struct text *out)
{
    format_side(row, DIFF_OLD, out);
}

static void format_new(const struct comparison *row, struct text *out)
{
    format_side(row, DIFF_NEW, out);
}

static void format_change(const struct comparison *row, struct text *out)
{
    diff_format(&row->change, row->table->basis, row->table->as_time, out);
}

static void format_growth(const struct comparison *row, struct text *out)
{
    diff_format_growth(&row->change, out);
}

static void format_margin(const struct comparison *row, struct text *out)
{
    diff_format_margin(&row->change, row->table->basis, row->table->as_time, out);
}

static void format_verdict(const struct comparison *row, struct text *out)
{
    text_append(out, diff_verdict(&row->change));
}

static void format_old_period(const struct comparison *row, struct text *out)
{
    text_append_decimal(out, row->old.period, 0, ' ');
}

static void format_new_period(const struct comparison *row, struct text *out)
{
    if (row->new.samples || row->table->layout->computation == COMPUTE_OURS)
        text_append_decimal(out, row->new.period, 0, ' ');
}

static void format_baseline(const struct comparison *row, struct text *out)
{
    if (row->old.samples)
        format_old(row, out);
}

static void format_delta(const struct comparison *row, struct text *out)
{
    if (row->new.samples)
        format_change(row, out);
}

static double ratio(const struct comparison *row)
{
    return row->old.period ? (double)row->new.period / (double)row->old.period : 0;
}

static double weighted(const struct comparison *row)
{
    const int64_t *weights = row->table->layout->weights;
    double before = (double)weights[DIFF_OLD] * (double)row->old.period;
    double after = (double)weights[DIFF_NEW] * (double)row->new.period;
    return row->old.samples ? after - before : 0;
}

static void format_ratio(const struct comparison *row, struct text *out)
{
    if (row->new.samples)
        text_printf(out, row->old.samples ? "%.6f" : "N/A", ratio(row));
}

static void format_weighted(const struct comparison *row, struct text *out)
{
    if (row->new.samples)
        text_printf(out, row->old.samples ? "%.0f" : "N/A", weighted(row));
}

static double delta(const struct comparison *row)
{
    return row->change.percent;
}

static double delta_size(const struct comparison *row)
{
    return fabs(row->change.percent);
}

static void spell_delta(const struct comparison *row, struct text *out)
{
    text_printf(out, "(%" PRIu64 " * 100 / %" PRIu64 ") - (%" PRIu64 " * 100 / %" PRIu64 ")",
                row->new.period, run_total(row->table, row->input), row->old.period,
                run_total(row->table, DIFF_OLD));
}

static void spell_ratio(const struct comparison *row, struct text *out)
{
    text_printf(out, "%" PRIu64 " / %" PRIu64, row->new.period, row->old.period);
}

static void spell_weighted(const struct comparison *row, struct text *out)
{
    const int64_t *weights = row->table->layout->weights;
    text_printf(out, "(%" PRIu64 " * %" PRId64 ") - (%" PRIu64 " * %" PRId64 ")", row->new.period,
                weights[DIFF_NEW], row->old.period, weights[DIFF_OLD]);
}

static const struct {
    struct column column;
    double (*rank)(const struct comparison *row);
    void (*spell)(const struct comparison *row, struct text *out);
} computations[] = {
    [COMPUTE_DELTA] = {{"Delta", 7, format_delta}, delta, spell_delta},
    [COMPUTE_DELTA_ABS] = {{"Delta Abs", 9, format_delta}, delta_size, spell_delta},
    [COMPUTE_RATIO] = {{"Ratio", 14, format_ratio}, ratio, spell_ratio},
    [COMPUTE_WEIGHTED] = {{"Weighted diff", 14, format_weighted}, weighted, spell_weighted},
};

static void format_formula(const struct comparison *row, struct text *out)
{
    if (row->new.samples)
        computations[row->table->layout->computation].spell(row, out);
}

static void add_column(struct diff_table *table, struct column column, size_t input)
{
    int heading = (int)strlen(column.heading) + (table->columns.count ? 0 : (int)strlen("# "));
    if (table->inputs > DIFF_SIDES)
        column.width = MAX(column.width, heading + snprintf(NULL, 0, "/%zu", input));
    column.input = input;
    vec_push(&table->columns, column);
}

static void choose_columns(struct diff_table *table)
{
    static const struct column ours[] = {{"New", 8, format_new},
                                         {"Change", 9, format_change},
                                         {"Interval", 9, format_margin},
                                         {"Growth", 6, format_growth},
                                         {"Verdict", 7, format_verdict}};
    const struct diff_layout *layout = table->layout;
    bool as_perf = layout->computation != COMPUTE_OURS;
    add_column(table,
               as_perf ? (struct column){"Baseline", 10, format_baseline}
                       : (struct column){"Old", 10, format_old},
               DIFF_OLD);
    for (size_t input = DIFF_NEW; input < table->inputs; input++) {
        for (size_t i = 0; !as_perf && i < ARRAY_SIZE(ours); i++)
            if (ours[i].format != format_margin || profile_compares_sets(table->hists->profile))
                add_column(table, ours[i], input);
        if (layout->show_periods && input == DIFF_NEW)
            add_column(table, (struct column){"Base period", 14, format_old_period}, DIFF_OLD);
        if (as_perf)
            add_column(table, computations[layout->computation].column, input);
        if (layout->show_formula)
            add_column(table, (struct column){"Formula", 70, format_formula}, input);
        if (layout->show_periods)
            add_column(table, (struct column){"Period", 14, format_new_period}, input);
    }
}

static struct cost cost_in(const struct diff_table *table, const struct hist_entry *row,
                           size_t input)
{
    return table->plan->children ? row->values[input].children : row->values[input].self;
}

static struct comparison compare_row(const struct diff_table *table, const struct hist_entry *row,
                                     size_t input)
{
    struct comparison compared = {table, input, cost_in(table, row, DIFF_OLD),
                                  cost_in(table, row, input)};
    const struct cost totals[DIFF_SIDES] = {table->totals[DIFF_OLD], table->totals[input]};
    compared.change =
        input == DIFF_NEW
            ? diff_row(table->hists, table->totals, row, table->plan->children, table->basis)
            : diff_costs(&(struct diff_runs){0}, compared.old, compared.new, totals, table->basis);
    compared.old.period = diff_mean(&table->runs, DIFF_OLD, compared.old.period);
    compared.new.period = diff_mean(&table->runs, MIN(input, DIFF_NEW), compared.new.period);
    return compared;
}

/* perf's order: by the computed column, and last the rows that its recording lacks. */
static int compare_changes(const struct comparison *a, const struct comparison *b)
{
    enum diff_computation computation = a->table->layout->computation;
    if (computation == COMPUTE_OURS)
        return diff_change_order(&a->change, &b->change);
    if (!a->new.samples || !b->new.samples)
        return COMPARE(b->new.samples > 0, a->new.samples > 0);
    return COMPARE(computations[computation].rank(b), computations[computation].rank(a));
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct diff_table *table = context;
    const struct hist_entry *left_row = *(struct hist_entry *const *)left;
    const struct hist_entry *right_row = *(struct hist_entry *const *)right;
    struct comparison a = compare_row(table, left_row, table->layout->order);
    struct comparison b = compare_row(table, right_row, table->layout->order);
    int order = a.input == DIFF_OLD ? 0 : compare_changes(&a, &b);
    if (!order && (a.input == DIFF_OLD || !a.new.samples))
        order = COMPARE(b.old.period, a.old.period);
    for (size_t i = 0; !order && i < row_key_count(table->hists, left_row); i++)
        order = sort_key_order(table->hists->request.keys[i], table->hists->profile,
                               left_row->groups[i], right_row->groups[i]);
    return order;
}

static bool is_shown(const struct diff_table *table, const struct hist_entry *row)
{
    if (table->layout->baseline_only && !cost_in(table, row, DIFF_OLD).samples)
        return false;
    for (size_t input = 0; input < table->inputs; input++) {
        struct cost cost = cost_in(table, row, input);
        if (cost.samples && percent_of(cost.period, table->totals[input].period) >=
                                table->plan->question->percent_limit)
            return true;
    }
    return false;
}

static void sort_rows(struct diff_table *table, struct hist_entry **rows, size_t count)
{
    const struct row_plan *plan = table->plan;
    const struct row_column *lead = &plan->lead;
    if (lead->key || (lead->metric && plan->lead_member < table->inputs)) {
        const struct hists_order order[] = {
            {lead->metric, lead->key ? lead->index : plan->lead_member, false},
            {&metrics[METRIC_OVERHEAD], DIFF_NEW, false}};
        hists_sort_rows(table->hists, rows, count, order, ARRAY_SIZE(order));
    } else if (table->layout->computation == COMPUTE_OURS && table->layout->order == DIFF_NEW) {
        diff_sort_rows(table->hists, rows, count, plan->children, table->basis);
    } else {
        qsort_r(rows, count, sizeof(struct hist_entry *), compare_rows, table);
    }
}

static void list_rows(struct diff_table *table, struct hist_entry **rows, size_t count)
{
    if (count > 1)
        sort_rows(table, rows, count);
    for (size_t i = 0; i < count; i++) {
        if (!is_shown(table, rows[i]))
            continue;
        vec_push(&table->rows, rows[i]);
        list_rows(table, rows[i]->children, rows[i]->child_count);
    }
}

/* Leaves the escaped label in table->cell. */
static void format_key(struct diff_table *table, const struct hist_entry *row, size_t key)
{
    const struct hists *hists = table->hists;
    text_clear(&table->raw);
    text_clear(&table->cell);
    /* A row of a hierarchy fills only the column of its own level. */
    if (hists->request.hierarchy && key != row->depth)
        return;
    if (key_groups_functions(hists->request.keys[key])) {
        const struct function *function =
            profile_function(hists->profile, (function_id)row->groups[key]);
        text_printf(&table->raw, "[%c] ", cpumode_letter(function->cpumode));
    }
    hists_label(hists, row, key, &table->raw);
    text_append_escaped(&table->cell, text_string(&table->raw));
}

static void measure_keys(struct diff_table *table)
{
    const struct hists *hists = table->hists;
    for (size_t key = 0; key < hists->request.key_count; key++)
        table->key_widths[key] = strlen(hists->request.keys[key]->heading);
    vec_each (row, &table->rows) {
        for (size_t key = 0; key < hists->request.key_count; key++) {
            format_key(table, *row, key);
            size_t width = escaped_width(table->cell.bytes, table->cell.length);
            table->key_widths[key] = MAX(table->key_widths[key], MIN(width, WIDEST_PADDING));
        }
    }
}

/* Moves table->cell to the line: to the right of WIDTH if that is positive, or else to the left. */
static void put_cell(struct diff_table *table, long width)
{
    const char *separator = table->layout->separator;
    struct text *line = &table->line;
    if (separator && width < 0)
        layout_hide_separator(&table->cell, separator, strlen(separator));
    const char *cell = text_string(&table->cell);
    long padding = separator ? 0 : labs(width) - (long)escaped_width(cell, table->cell.length);
    if (table->line_is_empty)
        padding -= (long)line->length; /* a heading's `# ` */
    else
        text_append(line, separator ? separator : "  ");
    table->line_is_empty = false;
    text_repeat(line, ' ', width > 0 ? padding : 0);
    text_append(line, cell);
    text_repeat(line, ' ', width < 0 ? padding : 0);
    text_clear(&table->cell);
}

static void end_line(struct diff_table *table, FILE *stream)
{
    layout_end_line(&table->line);
    layout_flush(&table->line, stream);
    table->line_is_empty = true;
}

static void print_heading(struct diff_table *table, bool as_dots, FILE *stream)
{
    text_clear(&table->cell);
    text_append(&table->line, "# ");
    vec_each (column, &table->columns) {
        if (as_dots)
            text_repeat(&table->cell, '.', column->width - (table->line_is_empty ? 2 : 0));
        else if (table->inputs > DIFF_SIDES)
            text_printf(&table->cell, "%s/%zu", column->heading, column->input);
        else
            text_append(&table->cell, column->heading);
        put_cell(table, column->width);
    }
    for (size_t key = 0; key < table->hists->request.key_count; key++) {
        if (as_dots)
            text_repeat(&table->cell, '.', (long)table->key_widths[key]);
        else
            text_append_escaped(&table->cell, table->hists->request.keys[key]->heading);
        put_cell(table, -(long)table->key_widths[key]);
    }
    end_line(table, stream);
}

static void print_files(struct diff_table *table, FILE *stream)
{
    fputs("# Data files:\n", stream);
    for (size_t input = 0; input < table->inputs; input++) {
        text_printf(&table->line, "#  [%zu] ", input);
        text_append_escaped(&table->line, table->hists->profile->inputs[input]->name);
        text_append(&table->line, input == DIFF_OLD ? " (Baseline)" : "");
        end_line(table, stream);
    }
    fputs("#\n", stream);
}

static void print_rows(struct diff_table *table, FILE *stream)
{
    const struct hists *hists = table->hists;
    for (size_t i = 0; i < table->rows.count && !ferror(stream); i++) {
        vec_each (column, &table->columns) {
            struct comparison row = compare_row(table, table->rows.items[i], column->input);
            column->format(&row, &table->cell);
            put_cell(table, column->width);
        }
        for (size_t key = 0; key < hists->request.key_count; key++) {
            format_key(table, table->rows.items[i], key);
            put_cell(table, -(long)table->key_widths[key]);
        }
        end_line(table, stream);
    }
}

void print_diff_table(const struct row_set *rows, const struct row_plan *plan,
                      const struct diff_layout *layout, FILE *stream)
{
    const struct hists *hists = rows->hists;
    const struct profile_event *event = &hists->profile->events[hists->request.series->event];
    bool as_perf = layout->computation != COMPUTE_OURS;
    struct diff_table table = {
        .hists = hists,
        .plan = plan,
        .layout = layout,
        .inputs = profile_compares_sets(hists->profile) ? DIFF_SIDES : hists->request.series_count,
        .runs = diff_runs_of_rows(hists, rows->totals),
        .totals = rows->totals,
        .basis = as_perf || plan->question->shares ? DIFF_SHARES : DIFF_ABSOLUTE,
        .as_time = event->counts_nanoseconds};
    list_rows(&table, rows->rows, rows->count);
    choose_columns(&table);
    measure_keys(&table);

    text_append(&table.line, "# Event '");
    text_append_escaped(&table.line, event->name);
    text_append(&table.line, "'\n#");
    end_line(&table, stream);
    if (!as_perf) {
        diff_summarise(rows, plan->question, "# ", text_append_escaped, &table.line);
        text_append(&table.line, "#");
        end_line(&table, stream);
    } else if (table.inputs > DIFF_SIDES) {
        print_files(&table, stream);
    }
    print_heading(&table, false, stream);
    if (!layout->separator) {
        print_heading(&table, true, stream);
        fputs("#\n", stream);
    }
    print_rows(&table, stream);
    vec_deinit(&table.columns);
    vec_deinit(&table.rows);
    text_deinit(&table.line);
    text_deinit(&table.cell);
    text_deinit(&table.raw);
}
