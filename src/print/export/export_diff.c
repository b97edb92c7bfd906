#include "print/export/export_diff.h"

#include "base/escape.h"
#include "print/export/diff_svg.h"
#include "print/export/quoting.h"
#include "print/export/table_writer.h"
#include "print/text/diff_summary.h"

#include <math.h>

enum { MARKDOWN_ROWS = 20 };

struct compared_row {
    const struct hist_entry *entry;
    struct cost costs[DIFF_SIDES]; /* the period of one run, and the samples of all */
    struct diff_change change;
};

typedef VEC(struct compared_row) compared_rows;

static enum diff_basis basis_of(const struct diff_export *request)
{
    return request->plan->question->shares ? DIFF_SHARES : DIFF_ABSOLUTE;
}

static void list_rows(const struct diff_export *request, const struct diff_runs *runs,
                      struct hist_entry **entries, size_t count, compared_rows *out)
{
    const struct row_set *rows = request->rows;
    bool children = request->plan->children;
    diff_sort_rows(rows->hists, entries, count, children, basis_of(request));
    for (size_t i = 0; i < count; i++) {
        struct compared_row row = {
            entries[i],
            .change = diff_row(rows->hists, rows->totals, entries[i], children, basis_of(request))};
        bool is_shown = false;
        for (int side = 0; side < DIFF_SIDES; side++) {
            struct cost cost =
                children ? entries[i]->values[side].children : entries[i]->values[side].self;
            is_shown |= cost.samples && percent_of(cost.period, rows->totals[side].period) >=
                                            request->plan->question->percent_limit;
            row.costs[side] = (struct cost){diff_mean(runs, side, cost.period), cost.samples};
        }
        if (!is_shown)
            continue;
        vec_push(out, row);
        list_rows(request, runs, entries[i]->children, entries[i]->child_count, out);
    }
}

static void write_table(const struct diff_export *request, const struct table_syntax *syntax)
{
    static const char *const numbers[] = {
        "old",      "new",         "change",      "change_low", "change_high", "change_percent",
        "verdict",  "old_samples", "new_samples", "old_runs",   "new_runs",    "old_total",
        "new_total"};
    const struct hists *hists = request->rows->hists;
    struct diff_runs runs = diff_runs_of_rows(hists, request->rows->totals);
    compared_rows rows = {0};
    list_rows(request, &runs, request->rows->rows, request->rows->count, &rows);
    struct table table = {syntax, request->stream};
    vec_push(&table.columns, "event");
    for (size_t key = 0; key < hists->request.key_count; key++)
        vec_push(&table.columns, hists->request.keys[key]->name);
    table_add_columns(&table, numbers, ARRAY_SIZE(numbers));
    if (request->is_first)
        table_write_heading(&table);
    vec_each (row, &rows) {
        table_put_string(&table, hists->profile->events[hists->request.series->event].name);
        for (size_t key = 0; key < hists->request.key_count; key++) {
            if (key < row_key_count(hists, row->entry))
                hists_label(hists, row->entry, key, &table.raw);
            table_put_raw(&table);
        }
        for (int side = 0; side < DIFF_SIDES; side++)
            table_put_number(&table, row->costs[side].period, true);
        text_printf(table_next_cell(&table), "%.0f", row->change.period);
        text_printf(table_next_cell(&table), "%.0f", row->change.period - row->change.noise);
        text_printf(table_next_cell(&table), "%.0f", row->change.period + row->change.noise);
        text_printf(table_next_cell(&table), "%.4f", row->change.percent);
        table_put_string(&table, diff_verdict(&row->change));
        for (int side = 0; side < DIFF_SIDES; side++)
            table_put_number(&table, row->costs[side].samples, true);
        for (int side = 0; side < DIFF_SIDES; side++)
            table_put_number(&table, MAX(runs.totals[side].runs, 1), true);
        for (int side = 0; side < DIFF_SIDES; side++)
            table_put_number(&table, diff_mean(&runs, side, request->rows->totals[side].period),
                             true);
        table_end_line(&table);
    }
    table_deinit(&table);
    vec_deinit(&rows);
}

static void write_csv(const struct diff_export *request)
{
    write_table(request, &csv_syntax);
}

static void write_jsonl(const struct diff_export *request)
{
    write_table(request, &jsonl_syntax);
}

static void append_code(struct text *out, const char *raw)
{
    struct text escaped = {0};
    text_append_escaped(&escaped, raw);
    text_append_markdown(out, text_string(&escaped));
    text_deinit(&escaped);
}

static void append_markdown_row(const struct diff_export *request, const struct diff_runs *runs,
                                const struct compared_row *row, struct text *out)
{
    const struct hists *hists = request->rows->hists;
    bool as_time = hists->profile->events[hists->request.series->event].counts_nanoseconds;
    struct text label = {0};
    for (size_t key = 0; key < hists->request.key_count; key++) {
        text_clear(&label);
        if (key < row_key_count(hists, row->entry))
            hists_label(hists, row->entry, key, &label);
        text_append(out, "| ");
        append_code(out, text_string(&label));
        text_append(out, " ");
    }
    for (int side = 0; side < DIFF_SIDES; side++) {
        text_append(out, "| ");
        uint64_t period = row->costs[side].period;
        if (basis_of(request) == DIFF_SHARES)
            text_printf(
                out, "%.2f%%",
                percent_of(period, diff_mean(runs, side, request->rows->totals[side].period)));
        else
            diff_format_cost(period, as_time, out);
        text_append(out, " ");
    }
    text_append(out, "| ");
    diff_format(&row->change, basis_of(request), as_time, out);
    text_append(out, " | ");
    diff_format_margin(&row->change, basis_of(request), as_time, out);
    text_append(out, " | ");
    diff_format_growth(&row->change, out);
    text_printf(out, row->change.significant ? " | **%s** |\n" : " | %s |\n",
                diff_verdict(&row->change));
    text_deinit(&label);
}

static void write_markdown(const struct diff_export *request)
{
    const struct hists *hists = request->rows->hists;
    struct diff_runs runs = diff_runs_of_rows(hists, request->rows->totals);
    compared_rows rows = {0};
    list_rows(request, &runs, request->rows->rows, request->rows->count, &rows);
    struct text out = {0};
    text_append(&out, request->is_first ? "### " : "\n### ");
    append_code(&out, hists->profile->events[hists->request.series->event].name);
    text_append(&out, "\n\n");
    diff_summarise(request->rows, request->plan->question, "- ", append_code, &out);
    text_append(&out, "\n");
    for (size_t key = 0; key < hists->request.key_count; key++) {
        text_append(&out, "| ");
        append_code(&out, hists->request.keys[key]->name);
        text_append(&out, " ");
    }
    text_append(&out, "| Old | New | Change | Interval | Growth | Verdict |\n");
    for (size_t key = 0; key < hists->request.key_count; key++)
        text_append(&out, "|---");
    text_append(&out, "|--:|--:|--:|--:|--:|---|\n");
    size_t left_out = 0;
    for (size_t i = 0; i < rows.count; i++) {
        if (i < MARKDOWN_ROWS || rows.items[i].change.significant)
            append_markdown_row(request, &runs, &rows.items[i], &out);
        else
            left_out++;
    }
    if (left_out)
        text_printf(&out, "\n%zu more, all within the noise.\n", left_out);
    fputs(text_string(&out), request->stream);
    text_deinit(&out);
    vec_deinit(&rows);
}

const struct diff_format diff_formats[] = {
    {"svg", ".svg", write_diff_svg, .holds_one_event = true, .needs = NEEDS_STACKS},
    {"csv", ".csv", write_csv},
    {"jsonl", ".jsonl", write_jsonl},
    {"markdown", ".md", write_markdown},
    {0},
};
