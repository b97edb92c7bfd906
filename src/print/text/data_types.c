#include "print/text/data_types.h"

#include "base/escape.h"
#include "model/profile/metric.h"
#include "symbols/data/type_layout.h"

#include <inttypes.h>

enum { NUMBERS_WIDTH = 32, INDENT = 4 };

static void append_row(const struct type_cost *type, const struct layout_row *row, uint64_t total,
                       enum cost_unit unit, struct text *out)
{
    if (row->kind == LAYOUT_CLOSE) {
        text_repeat(out, ' ', NUMBERS_WIDTH + INDENT * row->depth);
        text_append(out, "};\n");
        return;
    }
    struct cost cost = type_cost_within(type, row->offset, row->end).all;
    if (unit == COST_PERCENT)
        text_printf(out, "%8.2f", percent_of(cost.period, total));
    else
        text_printf(out, "%8" PRIu64, unit == COST_SAMPLES ? cost.samples : cost.period);
    text_printf(out, " %#10" PRIx64 " %#10" PRIx64 "  ", row->offset, row->size);
    text_repeat(out, ' ', (long)INDENT * row->depth);
    text_append_escaped(out, row->type->name);
    text_append_char(out, '\t');
    text_append_escaped(out, row->member ? row->member->name : "");
    if (row->member && row->member->bits)
        text_printf(out, ":%u", row->member->bits);
    text_append(out, row->kind == LAYOUT_OPEN ? " {\n" : ";\n");
}

static void append_type(const struct type_costs *costs, const struct type_cost *type,
                        const struct data_types_style *style, struct text *out)
{
    static const char *const headings[COST_UNITS] = {"Percent", "Period", "Samples"};
    text_append(out, "Annotate type: '");
    text_append_escaped(out, type->name);
    text_append(out, "' in ");
    text_append_escaped(out, object_long_name(type->object));
    text_printf(out, " (%" PRIu64 " samples):\n", type->cost.all.samples);
    text_repeat(out, '=', 76);
    text_printf(out, "\n%8s %10s %10s  field\n", headings[style->unit], "offset", "size");
    layout_rows rows = type_layout(type->type, &(struct layout_request){0});
    vec_each (row, &rows)
        append_row(type, row, (style->is_global ? costs->all : type->cost.all).period, style->unit,
                   out);
    text_append_char(out, '\n');
    vec_deinit(&rows);
}

static bool is_called(const char *name, const char *wanted)
{
    size_t length = strlen(name), part = strlen(wanted);
    return length >= part && !strcmp(name + length - part, wanted) &&
           (length == part || strchr(" :", name[length - part - 1]));
}

size_t print_data_types(const struct type_costs *costs, const struct data_types_style *style,
                        FILE *out)
{
    struct text text = {0};
    size_t printed = 0;
    vec_each (type, &costs->types) {
        if (!type->type || (style->only && !is_called(type->name, style->only)) || ferror(out) ||
            percent_of(type->cost.all.period, costs->all.period) < style->least_percent)
            continue;
        text_clear(&text);
        append_type(costs, type, style, &text);
        fputs(text_string(&text), out);
        printed++;
    }
    if (printed && !style->only && costs->unknown.samples)
        fprintf(out, "The type is unknown for %.2f%% (%" PRIu64 " samples).\n",
                percent_of(costs->unknown.period, costs->all.period), costs->unknown.samples);
    text_deinit(&text);
    return printed;
}
