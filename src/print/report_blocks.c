/* The table of --total-cycles: a row's period is its block's cycles, and its samples are its runs.
 */
#include "base/escape.h"
#include "print/report_table.h"

enum { RANGE_WIDTH = 70, OBJECT_WIDTH = 20 };

static void append_cycles(struct text *out, int width, uint64_t cycles)
{
    if (cycles < 1000)
        text_append_decimal(out, cycles, width, ' ');
    else if (cycles < 1000000)
        text_printf(out, "%*.1fK", width - 1, (double)cycles / 1e3);
    else
        text_printf(out, "%*.1fM", width - 1, (double)cycles / 1e6);
}

static void append_right(struct text *out, int width, const char *raw)
{
    struct text cell = {0};
    text_append_escaped(&cell, raw);
    text_repeat(out, ' ', 2 + MAX(width - (long)escaped_width(cell.bytes, cell.length), 0));
    text_append(out, text_string(&cell));
    text_deinit(&cell);
}

static uint64_t mean_cycles(const struct hist_entry *row)
{
    return row->values->self.period / MAX(row->values->self.samples, 1);
}

static void append_heading(const struct report_plan *plan, struct text *out)
{
    text_append(out, "# Sampled Cycles%  Sampled Cycles  Avg Cycles%  Avg Cycles");
    for (size_t key = 0; key < plan->key_count; key++)
        append_right(out, key ? OBJECT_WIDTH : RANGE_WIDTH, plan->keys[key]->heading);
    text_append(out, "\n# ...............  ..............  ...........  ..........");
    for (size_t key = 0; key < plan->key_count; key++) {
        text_append(out, "  ");
        text_repeat(out, '.', key ? OBJECT_WIDTH : RANGE_WIDTH);
    }
    text_append(out, "\n#\n");
}

void report_blocks(const struct report_table *table, struct text *out)
{
    if (!table->plan->style.quiet)
        append_heading(table->plan, out);
    uint64_t all_means = 0;
    vec_each (row, &table->rows)
        all_means += mean_cycles(*row);
    struct text label = {0};
    vec_each (row, &table->rows) {
        if (!report_row_is_shown(table, *row))
            continue;
        uint64_t cycles = (*row)->values->self.period;
        text_printf(out, "  %14.2f%%", percent_of(cycles, table->totals->period));
        append_cycles(out, 16, cycles);
        text_printf(out, "  %10.2f%%", percent_of(mean_cycles(*row), all_means));
        append_cycles(out, 12, mean_cycles(*row));
        for (size_t key = 0; key < table->plan->key_count; key++) {
            text_clear(&label);
            hists_label(table->hists, *row, key, &label);
            append_right(out, key ? OBJECT_WIDTH : RANGE_WIDTH, text_string(&label));
        }
        text_append_char(out, '\n');
    }
    text_deinit(&label);
}
