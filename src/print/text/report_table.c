#include "print/text/report_table.h"

#include "base/escape.h"
#include "model/rows/extra_sums.h"
#include "print/text/report_chains.h"
#include "print/text/report_widths.h"

enum { LEVEL_INDENT = 3, SHARE_WIDTH = 8, NUMBER_WIDTH = 12, ROWS_PER_TASK = 256 };

/* Where perf's layout of a key departs from "as wide as its labels, and padded on the right". */
static const struct key_layout {
    const char *name;
    int least_width;
    bool ragged; /* not padded in the last column */
    bool right;
} key_layouts[] = {
    {"symbol", .ragged = true},
    {"symbol_from", .ragged = true},
    {"symbol_to", .ragged = true},
    {"symoff", .ragged = true},
    {"addr_from", .ragged = true},
    {"addr_to", .ragged = true},
    {"symbol_daddr", .ragged = true},
    {"dcacheline", .ragged = true},
    {"symbol_size", .right = true},
    {"dso_size", .right = true},
    {"socket", .right = true},
    {"addr", .least_width = 18},
    {"time", .least_width = 12, .ragged = true},
    {"srcline", .ragged = true},
    {"srcfile", .ragged = true},
    {"weight", .least_width = 12},
    {"mem", .least_width = 39},
    {"snoop", .least_width = 12},
    {"dso_daddr", .least_width = 16},
    {"trace", .ragged = true},
    {"tlb", .least_width = 22},
    {"blocked", .least_width = 10},
    {"parallelism", .right = true},
    {"comm_nodigit", .least_width = 15},
    {"transaction", .least_width = 27},
    {"symbol_iaddr", .ragged = true},
    {"phys_daddr", .least_width = 22},
    {"data_page_size", .least_width = 22},
};

static struct key_layout layout_of(const struct row_column *column)
{
    for (size_t i = 0; column->key && i < ARRAY_SIZE(key_layouts); i++)
        if (!strcmp(key_layouts[i].name, column->key->name))
            return key_layouts[i];
    return (struct key_layout){0};
}

static bool is_breakdown(const struct row_column *column)
{
    return column->derived && column->derived->is_breakdown;
}

static struct derived_input derived_input_of(const struct report_table *table,
                                             const struct row_column *column,
                                             const struct hist_entry *row)
{
    bool has_ipc = table->ipc && row && row->index != NO_ID;
    return (struct derived_input){table->hists,
                                  row,
                                  has_ipc ? &table->ipc[row->index] : NULL,
                                  table->history,
                                  column->derived,
                                  table->main_series,
                                  table->totals[table->main_series].period};
}

static const char *heading_of(const struct report_table *table, const struct row_column *column)
{
    const struct row_plan *plan = table->plan;
    if (column->key)
        return column->key->heading;
    if (column->derived)
        return column->derived->heading;
    bool usual_columns = !plan->question->fields || *plan->question->fields == '+';
    bool is_self = column->metric == &metrics[METRIC_OVERHEAD];
    return is_self && plan->children && usual_columns ? "Self" : column->metric->heading;
}

/* The first key of the level of the hierarchy that ends with KEY or goes on after it. */
static size_t level_start(const struct row_plan *plan, size_t key)
{
    while (key && plan->joined_keys >> (key - 1) & 1)
        key--;
    return key;
}

static int level_of(const struct row_plan *plan, size_t key)
{
    return (int)key - __builtin_popcount(plan->joined_keys & ((1U << key) - 1));
}

static bool is_elided(const struct report_table *table, const struct row_column *column)
{
    return column->key && table->elided_keys >> column->index & 1;
}

/* Whether COLUMN is in the lines of the hierarchy's level that ends with key DEPTH. */
static bool is_at_depth(const struct row_plan *plan, const struct row_column *column, size_t depth)
{
    if (!plan->hierarchy || column->metric)
        return true;
    if (!column->key)
        return depth == plan->key_count - 1;
    return column->index <= depth && column->index >= level_start(plan, depth);
}

static void append_key_label(const struct report_table *table, const struct hist_entry *row,
                             size_t key, struct text *raw)
{
    if (key_groups_functions(table->plan->keys[key])) {
        const struct function *function =
            profile_function(table->hists->profile, (function_id)row->groups[key]);
        char mode[] = {'[', cpumode_letter(function->cpumode), ']', ' '};
        text_append_bytes(raw, mode, sizeof mode);
        if (!function->offset && !function_name(function)) {
            text_repeat(raw, '0', 16);
            return;
        }
    }
    hists_label(table->hists, row, key, raw);
}

/* Sets CELL to the escaped text of a column that is no metric. RAW is room to work in. */
static void format_label(const struct report_table *table, const struct row_column *column,
                         const struct hist_entry *row, struct text *raw, struct text *cell)
{
    text_clear(raw);
    if (column->key) {
        append_key_label(table, row, column->index, raw);
    } else {
        struct derived_input input = derived_input_of(table, column, row);
        column->derived->format(&input, raw);
    }
    text_clear(cell);
    text_append_escaped_bytes(cell, text_string(raw), raw->length);
    if (table->style->separator)
        layout_hide_separator_start(cell, table->style->separator);
}

struct measuring {
    const struct report_table *table;
    int *widths; /* by worker and column */
};

static void measure_rows(void *context, size_t task, unsigned worker)
{
    struct measuring *measuring = context;
    const struct report_table *table = measuring->table;
    const struct row_plan *plan = table->plan;
    struct text raw = {0};
    struct text cell = {0};
    size_t end = MIN((task + 1) * ROWS_PER_TASK, table->rows.count);
    for (size_t r = task * ROWS_PER_TASK; r < end; r++) {
        const struct hist_entry *row = table->rows.items[r];
        for (size_t c = 0; c < plan->columns.count; c++) {
            const struct row_column *column = &plan->columns.items[c];
            if (column->metric || !is_at_depth(plan, column, row->depth))
                continue;
            format_label(table, column, row, &raw, &cell);
            int *width = &measuring->widths[worker * plan->columns.count + c];
            int needed = (int)escaped_width(cell.bytes, cell.length);
            if (needed > *width) /* the workers share its cache line */
                *width = needed;
        }
    }
    text_deinit(&raw);
    text_deinit(&cell);
}

void report_table_measure(struct report_table *table, struct job *job)
{
    const struct row_plan *plan = table->plan;
    struct measuring measuring = {table, NEW(int, job_workers(job) * plan->columns.count)};
    table->widths = NEW(int, plan->columns.count);
    job_parallel(job, howmany(table->rows.count, ROWS_PER_TASK), measure_rows, &measuring);
    const char *given = table->style->widths;
    for (size_t c = 0; c < plan->columns.count; c++) {
        const struct row_column *column = &plan->columns.items[c];
        int width = MAX((int)strlen(heading_of(table, column)), layout_of(column).least_width);
        for (unsigned worker = 0; worker < job_workers(job); worker++)
            width = MAX(width, measuring.widths[worker * plan->columns.count + c]);
        if (column->key)
            width = report_key_width(table, column->index, width);
        width = MIN(width, WIDEST_PADDING);
        int wish = 0;
        if (given && *given) {
            char *rest;
            wish = (int)strtol(given, &rest, 10);
            given = rest + (*rest == ',');
        }
        if (column->metric) {
            bool is_short = column->metric->unit == UNIT_SHARE || column->metric->unit == UNIT_MEAN;
            int each = column->metric->width ?: is_short ? SHARE_WIDTH : NUMBER_WIDTH;
            width = MAX(width, (wish ? wish : each) * (int)table->hists->request.series_count);
        } else if (wish) {
            width = wish;
        }
        table->widths[c] = width;
    }
    free(measuring.widths);
}

static void append_gap(const struct report_table *table, struct text *out)
{
    const char *separator = table->style->separator;
    text_append(out, separator ? separator : "  ");
}

static void append_column_heading(const struct report_table *table, size_t c, struct text *out)
{
    const struct row_column *column = &table->plan->columns.items[c];
    struct text heading = {0};
    struct derived_input input = derived_input_of(table, column, NULL);
    if (is_breakdown(column))
        breakdown_heading(&input, &heading);
    else
        text_append_escaped(&heading, heading_of(table, column));
    if (column->metric)
        text_printf(out, "%*s", table->widths[c], text_string(&heading));
    else
        text_append_fitted(out, text_string(&heading), table->widths[c]);
    text_deinit(&heading);
}

/* The room that a hierarchy leaves for its deepest level to move right. */
static int hierarchy_indent(const struct report_table *table)
{
    const struct row_plan *plan = table->plan;
    return table->style->separator ? 0 : LEVEL_INDENT * level_of(plan, plan->key_count - 1);
}

static void append_hierarchy_heading(const struct report_table *table, struct text *out)
{
    const struct row_plan *plan = table->plan;
    const char *separator = table->style->separator;
    struct text dots = {0};
    text_repeat(out, ' ', hierarchy_indent(table));
    text_repeat(&dots, '.', hierarchy_indent(table));
    for (size_t c = 0, shown = 0; c < plan->columns.count; c++) {
        if (!plan->columns.items[c].metric)
            continue;
        append_column_heading(table, c, out);
        append_gap(table, out);
        text_append(&dots, !shown++ ? "" : separator ? separator : "..");
        text_repeat(&dots, '.', table->widths[c]);
    }
    int widest = 0;
    for (size_t key = 0; key < plan->key_count; key++) {
        if (plan->joined_keys >> key & 1)
            continue;
        int width = LEVEL_INDENT * level_of(plan, key) - 1;
        const char *joint = level_of(plan, key) ? " / " : "";
        for (size_t c = 0; c < plan->columns.count; c++) {
            const struct row_column *column = &plan->columns.items[c];
            if (column->metric || !is_at_depth(plan, column, key))
                continue;
            const char *heading = heading_of(table, column);
            text_append(out, joint);
            text_append_escaped(out, heading + strspn(heading, " "));
            joint = "+";
            width += table->widths[c] + 1;
        }
        widest = MAX(widest, width);
    }
    text_printf(out, "\n# %s", text_string(&dots));
    append_gap(table, out);
    text_repeat(out, '.', widest);
    text_append(out, "\n#\n");
    text_deinit(&dots);
}

/* A line above the headings, where a breakdown's title spans its classes. */
static void append_titles(const struct report_table *table, struct text *out)
{
    for (size_t c = 0, shown = 0; c < table->plan->columns.count; c++) {
        const struct row_column *column = &table->plan->columns.items[c];
        if (is_elided(table, column))
            continue;
        if (shown++)
            append_gap(table, out);
        const char *title = is_breakdown(column) ? column->derived->heading : "";
        int dashes = table->widths[c] - (int)strlen(title) - 2;
        if (*title && dashes > 1) {
            text_repeat(out, '-', dashes / 2);
            text_printf(out, " %s ", title);
            text_repeat(out, '-', dashes - dashes / 2);
        } else {
            text_printf(out, "%*s", table->widths[c], title);
        }
    }
    text_append(out, "\n# ");
}

void report_table_heading(const struct report_table *table, struct text *out)
{
    const struct row_plan *plan = table->plan;
    text_append(out, "# ");
    if (plan->hierarchy) {
        append_hierarchy_heading(table, out);
        return;
    }
    if (plan->sum_count == SUMS_FOR_ACCESSES)
        append_titles(table, out);
    struct text dots = {0};
    for (size_t c = 0; c < plan->columns.count; c++) {
        if (is_elided(table, &plan->columns.items[c]))
            continue;
        if (dots.length) {
            append_gap(table, out);
            append_gap(table, &dots);
        }
        append_column_heading(table, c, out);
        text_repeat(&dots, '.', table->widths[c]);
    }
    text_append_char(out, '\n');
    if (!table->style->separator)
        text_printf(out, "# %s\n#\n", text_string(&dots));
    text_deinit(&dots);
}

/* The state of one line. Padding is held back, since the last column goes without. */
struct line {
    struct text *out, raw, cell;
    long padding;
    bool begun;
};

static void begin_cell(const struct report_table *table, struct line *line)
{
    text_repeat(line->out, ' ', line->padding);
    if (line->begun || !table->style->separator)
        append_gap(table, line->out);
    line->begun = true;
    line->padding = 0;
}

static void append_metric(const struct report_table *table, size_t c, const struct hist_entry *row,
                          struct line *line)
{
    size_t count = table->hists->request.series_count;
    const struct metric *metric = table->plan->columns.items[c].metric;
    line->padding = table->widths[c];
    for (size_t s = 0; s < count; s++) {
        uint64_t whole = row_set_whole(&table->found, metric, s);
        text_clear(&line->cell);
        metric_format(metric, &row->values[s], whole, &line->cell);
        long room = table->widths[c] / (long)count - (long)line->cell.length;
        room = table->style->separator ? 1 : MAX(room, 1);
        bool is_colored =
            table->style->colors && metric->unit == UNIT_SHARE &&
            layout_begin_color(line->out, percent_of(metric->value(&row->values[s]), whole));
        text_repeat(line->out, ' ', room);
        text_append_bytes(line->out, line->cell.bytes, line->cell.length);
        if (is_colored)
            layout_end_color(line->out);
        line->padding -= room + (long)line->cell.length;
    }
}

static void append_label(const struct report_table *table, size_t c, const struct hist_entry *row,
                         struct line *line)
{
    const struct row_column *column = &table->plan->columns.items[c];
    format_label(table, column, row, &line->raw, &line->cell);
    const char *label = text_string(&line->cell);
    size_t length = line->cell.length;
    if (table->widths[c] < WIDEST_PADDING)
        length = escaped_prefix(label, length, table->widths[c]);
    long room = table->widths[c] - (long)escaped_width(label, length);
    struct key_layout layout = layout_of(column);
    size_t skipped = table->plan->hierarchy ? MIN(strspn(label, " "), length) : 0;
    if (layout.right && !table->plan->hierarchy) {
        text_repeat(line->out, ' ', room);
        room = 0;
    }
    text_append_bytes(line->out, label + skipped, length - skipped);
    if (layout.ragged)
        line->padding = room;
    else
        text_repeat(line->out, ' ', room);
}

static void append_line(const struct report_table *table, const struct hist_entry *row,
                        struct text *out)
{
    const struct row_plan *plan = table->plan;
    struct line line = {.out = out};
    if (plan->hierarchy) {
        text_repeat(out, ' ', LEVEL_INDENT * level_of(plan, row->depth));
        for (size_t c = 0; c < plan->columns.count; c++) {
            if (plan->columns.items[c].metric) {
                begin_cell(table, &line);
                append_metric(table, c, row, &line);
            }
        }
        line.padding = MAX(line.padding, 0) + hierarchy_indent(table);
    }
    for (size_t c = 0; c < plan->columns.count; c++) {
        const struct row_column *column = &plan->columns.items[c];
        bool is_metric = column->metric;
        if (is_elided(table, column) || !is_at_depth(plan, column, row->depth) ||
            (is_metric && plan->hierarchy))
            continue;
        begin_cell(table, &line);
        (is_metric ? append_metric : append_label)(table, c, row, &line);
    }
    text_append_char(out, '\n');
    text_deinit(&line.raw);
    text_deinit(&line.cell);
}

bool report_row_is_shown(const struct report_table *table, const struct hist_entry *row)
{
    size_t series = table->main_series;
    const struct hist_values *values = &row->values[series];
    uint64_t period = table->plan->children ? values->children.period : values->self.period;
    return percent_of(period, table->totals[series].period) >= table->plan->question->percent_limit;
}

/* Whether a row of the hierarchy's next level is printed under ROW. */
static bool has_shown_child(const struct report_table *table, const struct hist_entry *row)
{
    for (size_t i = 0; i < row->child_count; i++) {
        const struct hist_entry *child = row->children[i];
        if (table->plan->joined_keys >> child->depth & 1 ? has_shown_child(table, child)
                                                         : report_row_is_shown(table, child))
            return true;
    }
    return false;
}

void report_table_row(const struct report_table *table, const struct hist_entry *row,
                      struct text *out)
{
    const struct row_plan *plan = table->plan;
    if (!report_row_is_shown(table, row))
        return;
    append_line(table, row, out);
    if (row->child_count && !has_shown_child(table, row)) {
        long indent = hierarchy_indent(table) + LEVEL_INDENT * (level_of(plan, row->depth) + 1) + 4;
        for (size_t c = 0; c < plan->columns.count; c++)
            indent += plan->columns.items[c].metric ? table->widths[c] + 2 * (c > 0) : 0;
        text_repeat(out, ' ', indent);
        text_printf(out, "no entry >= %.2f%%\n", plan->question->percent_limit);
    }
    if (plan->has_chains && !row->child_count)
        report_chains(table, row, out);
}
