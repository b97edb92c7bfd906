#include "print/text/diff_table.h"

#include "base/escape.h"
#include "print/text/diff_grid.h"
#include "print/text/diff_summary.h"
#include "print/text/layout.h"

struct diff_table {
    struct diff_grid grid;
    size_t key_widths[MAX_SORT_KEYS];
    struct text line, cell, raw;
    bool line_is_empty;
};

/* Leaves the escaped label in table->cell. */
static void format_key(struct diff_table *table, const struct hist_entry *row, size_t key)
{
    const struct hists *hists = table->grid.hists;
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
    const struct hists *hists = table->grid.hists;
    for (size_t key = 0; key < hists->request.key_count; key++)
        table->key_widths[key] = strlen(hists->request.keys[key]->heading);
    vec_each (row, &table->grid.rows) {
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
    const char *separator = table->grid.layout->separator;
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
    vec_each (column, &table->grid.columns) {
        if (as_dots)
            text_repeat(&table->cell, '.', column->width - (table->line_is_empty ? 2 : 0));
        else if (table->grid.inputs > DIFF_SIDES)
            text_printf(&table->cell, "%s/%zu", column->heading, column->input);
        else
            text_append(&table->cell, column->heading);
        put_cell(table, column->width);
    }
    for (size_t key = 0; key < table->grid.hists->request.key_count; key++) {
        if (as_dots)
            text_repeat(&table->cell, '.', (long)table->key_widths[key]);
        else
            text_append_escaped(&table->cell, table->grid.hists->request.keys[key]->heading);
        put_cell(table, -(long)table->key_widths[key]);
    }
    end_line(table, stream);
}

static void print_files(struct diff_table *table, FILE *stream)
{
    fputs("# Data files:\n", stream);
    for (size_t input = 0; input < table->grid.inputs; input++) {
        text_printf(&table->line, "#  [%zu] ", input);
        text_append_escaped(&table->line, table->grid.hists->profile->inputs[input]->name);
        text_append(&table->line, input == DIFF_OLD ? " (Baseline)" : "");
        end_line(table, stream);
    }
    fputs("#\n", stream);
}

static void print_rows(struct diff_table *table, FILE *stream)
{
    const struct hists *hists = table->grid.hists;
    for (size_t i = 0; i < table->grid.rows.count && !ferror(stream); i++) {
        vec_each (column, &table->grid.columns) {
            diff_grid_format(&table->grid, table->grid.rows.items[i], column, &table->cell);
            put_cell(table, column->width);
        }
        for (size_t key = 0; key < hists->request.key_count; key++) {
            format_key(table, table->grid.rows.items[i], key);
            put_cell(table, -(long)table->key_widths[key]);
        }
        end_line(table, stream);
    }
}

void print_diff_table(const struct row_set *rows, const struct row_plan *plan,
                      const struct diff_layout *layout, FILE *stream)
{
    const struct profile_event *event =
        &rows->hists->profile->events[rows->hists->request.series->event];
    struct diff_table table = {0};
    diff_grid_init(&table.grid, rows, plan, layout);
    measure_keys(&table);

    text_append(&table.line, "# Event '");
    text_append_escaped(&table.line, event->name);
    text_append(&table.line, "'\n#");
    end_line(&table, stream);
    if (layout->computation == COMPUTE_OURS) {
        diff_summarise(rows, plan->question, "# ", text_append_escaped, &table.line);
        text_append(&table.line, "#");
        end_line(&table, stream);
    } else if (table.grid.inputs > DIFF_SIDES) {
        print_files(&table, stream);
    }
    print_heading(&table, false, stream);
    if (!layout->separator) {
        print_heading(&table, true, stream);
        fputs("#\n", stream);
    }
    print_rows(&table, stream);
    diff_grid_deinit(&table.grid);
    text_deinit(&table.line);
    text_deinit(&table.cell);
    text_deinit(&table.raw);
}
