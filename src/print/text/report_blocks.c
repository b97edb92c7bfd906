#include "print/text/report_blocks.h"

#include "base/escape.h"

enum { NUMBER_COLUMNS = 4, RANGE_WIDTH = 70, OBJECT_WIDTH = 20 };

static void append_cycles(struct text *out, uint64_t cycles)
{
    if (cycles < 1000)
        text_append_decimal(out, cycles, 0, ' ');
    else if (cycles < 1000000)
        text_printf(out, "%.1fK", (double)cycles / 1e3);
    else
        text_printf(out, "%.1fM", (double)cycles / 1e6);
}

static uint64_t mean_cycles(const struct hist_entry *row)
{
    return row->values->self.period / MAX(row->values->self.samples, 1);
}

static const char *const number_headings[NUMBER_COLUMNS] = {"Sampled Cycles%", "Sampled Cycles",
                                                            "Avg Cycles%", "Avg Cycles"};

struct blocks {
    const struct row_plan *plan;
    const struct report_style *style;
    long widths[NUMBER_COLUMNS + MAX_SORT_KEYS];
    struct text raw, cell, *out;
};

/* Moves `raw` to `cell`, and returns its width. */
static long make_cell(struct blocks *blocks, size_t column)
{
    const char *separator = blocks->style->separator;
    text_clear(&blocks->cell);
    text_append_escaped(&blocks->cell, text_string(&blocks->raw));
    text_clear(&blocks->raw);
    if (separator && column >= NUMBER_COLUMNS)
        layout_hide_separator_start(&blocks->cell, separator);
    return (long)escaped_width(blocks->cell.bytes, blocks->cell.length);
}

static void measure(struct blocks *blocks, const struct report_table *table)
{
    for (size_t c = 0; c < NUMBER_COLUMNS; c++)
        blocks->widths[c] = (long)strlen(number_headings[c]);
    for (size_t key = 0; key < table->plan->key_count; key++) {
        long width = key ? OBJECT_WIDTH : RANGE_WIDTH;
        vec_each (row, &table->rows) {
            if (!report_row_is_shown(table, *row))
                continue;
            hists_label(table->hists, *row, key, &blocks->raw);
            long needed = make_cell(blocks, NUMBER_COLUMNS + key);
            width = MAX(width, needed);
        }
        blocks->widths[NUMBER_COLUMNS + key] = MIN(width, WIDEST_PADDING);
    }
}

/* Moves `raw` to the right of its column. START begins a line. */
static void put_cell(struct blocks *blocks, const char *start, size_t column)
{
    text_append(blocks->out, !column ? start : blocks->style->separator ?: "  ");
    text_repeat(blocks->out, ' ', blocks->widths[column] - make_cell(blocks, column));
    text_append(blocks->out, text_string(&blocks->cell));
    if (column + 1 == NUMBER_COLUMNS + blocks->plan->key_count)
        text_append_char(blocks->out, '\n');
}

static void append_heading(struct blocks *blocks)
{
    const struct row_plan *plan = blocks->plan;
    size_t count = NUMBER_COLUMNS + plan->key_count;
    for (size_t c = 0; c < count; c++) {
        text_append(&blocks->raw, c < NUMBER_COLUMNS ? number_headings[c]
                                                     : plan->keys[c - NUMBER_COLUMNS]->heading);
        put_cell(blocks, "# ", c);
    }
    if (blocks->style->separator)
        return;
    for (size_t c = 0; c < count; c++) {
        text_repeat(&blocks->raw, '.', blocks->widths[c]);
        put_cell(blocks, "# ", c);
    }
    text_append(blocks->out, "#\n");
}

void report_blocks(const struct report_table *table, struct text *out)
{
    const struct row_plan *plan = table->plan;
    struct blocks blocks = {.plan = plan, .style = table->style, .out = out};
    measure(&blocks, table);
    if (!table->style->quiet)
        append_heading(&blocks);
    uint64_t all_means = 0;
    vec_each (row, &table->rows)
        all_means += mean_cycles(*row);
    vec_each (row, &table->rows) {
        if (!report_row_is_shown(table, *row))
            continue;
        const uint64_t cycles[] = {(*row)->values->self.period, mean_cycles(*row)};
        const uint64_t wholes[] = {table->totals->period, all_means};
        size_t column = 0;
        for (size_t i = 0; i < ARRAY_SIZE(cycles); i++) {
            text_printf(&blocks.raw, "%.2f%%", percent_of(cycles[i], wholes[i]));
            put_cell(&blocks, "  ", column++);
            append_cycles(&blocks.raw, cycles[i]);
            put_cell(&blocks, "  ", column++);
        }
        for (size_t key = 0; key < plan->key_count; key++) {
            hists_label(table->hists, *row, key, &blocks.raw);
            put_cell(&blocks, "  ", column++);
        }
    }
    text_deinit(&blocks.raw);
    text_deinit(&blocks.cell);
}
