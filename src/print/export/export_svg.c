#include "print/export/export_svg.h"

#include "print/export/flame_svg.h"

#include <inttypes.h>
#include <zlib.h>

static struct cost cost_of(const struct stack_export *stacks, uint32_t node)
{
    return node == NO_ID ? stacks->total : stacks->nodes[node].total;
}

static uint64_t size_of(const struct flame_style *style, uint32_t node)
{
    return cost_of(style->stacks, node).period;
}

static void append_cost(const struct flame_style *style, uint32_t node, struct text *out)
{
    struct cost cost = cost_of(style->stacks, node);
    if (node != NO_ID)
        text_printf(out, "%.2f%%, ", percent_of(cost.period, style->stacks->total.period));
    if (style->stacks->event->counts_nanoseconds || style->stacks->event->counts_bytes) {
        if (style->stacks->event->counts_bytes)
            text_printf(out, "%" PRIu64 " bytes", cost.period);
        else
            metric_format(&metrics[METRIC_SELF_TIME], &(struct hist_values){.self = cost}, 0, out);
        text_append(out, ", ");
    }
    text_printf(out, "%" PRIu64 " sample%s", cost.samples, cost.samples == 1 ? "" : "s");
}

/* The object chooses the hue and the name the shade, alike in every run. */
static void append_colour(const struct flame_style *style, uint32_t node, struct text *out)
{
    static const unsigned hues[] = {8, 24, 42, 56, 90, 150};
    enum { KERNEL_HUE = 210, LONGEST_HASHED = 1000 };
    const struct stack_export *stacks = style->stacks;
    const struct export_name *name =
        node == NO_ID ? NULL : &stacks->names.items[stacks->nodes[node].name];
    if (!name || !name->frame) {
        text_append(out, "#d4d4d4");
        return;
    }
    uLong object =
        crc32(0, (const Bytef *)name->object, (uInt)strnlen(name->object, LONGEST_HASHED));
    uLong label = crc32(0, (const Bytef *)name->label, (uInt)strnlen(name->label, LONGEST_HASHED));
    text_printf(out, "hsl(%u,75%%,%lu%%)",
                name->frame->cpumode == CPUMODE_KERNEL ? KERNEL_HUE
                                                       : hues[object % ARRAY_SIZE(hues)],
                62 + label % 16);
}

void export_svg(const struct stack_export *stacks, FILE *stream)
{
    struct text subject = {0};
    text_append(&subject, stacks->profile->inputs[0]->name);
    if (stacks->profile->input_count > 1)
        text_printf(&subject, " and %zu more", stacks->profile->input_count - 1);
    flame_svg_write(&(struct flame_style){size_of, append_cost, append_colour, stacks,
                                          text_string(&subject),
                                          "Each binary has its colour, and the kernel is blue."},
                    stream);
    text_deinit(&subject);
}
