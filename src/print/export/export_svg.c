#include "print/export/export_svg.h"

#include "base/escape.h"
#include "print/export/quoting.h"

#include <inttypes.h>
#include <zlib.h>

/* In pixels. The script has the same width, margin and character width. */
enum { WIDTH = 1200, MARGIN = 10, ROW = 17, TOP = 56, BOTTOM = 30 };
#define CHARACTER_WIDTH 7.3
#define NARROWEST 0.1

static const char style[] =
    "<style>text{font:12px monospace;fill:#111}#boxes g,.button{cursor:pointer}"
    "#boxes g:hover rect{stroke:#111}#boxes .match rect{fill:#e879f9}.button{fill:#1d4ed8}"
    "#boxes .caller{opacity:.5}</style>\n";

static const char script[] =
    "<script><![CDATA[\n"
    "const part = id => document.getElementById(id);\n"
    "const boxes = [...part('boxes').children].map(group => {\n"
    "  const [title, rect, text] = group.children;\n"
    "  return {group, rect, text, title: title.textContent, name: "
    "title.textContent.split('\\n')[0],\n"
    "          start: +group.dataset.start, size: +group.dataset.size, y: "
    "+rect.getAttribute('y')};\n"
    "});\n"
    "function zoom(to) {\n"
    "  for (const box of boxes) {\n"
    "    const start = Math.max(box.start, to.start);\n"
    "    const size = Math.min(box.start + box.size, to.start + to.size) - start;\n"
    "    const x = 10 + (start - to.start) / to.size * 1180, width = size / to.size * 1180;\n"
    "    box.group.style.display = size > 0 ? '' : 'none';\n"
    "    if (size <= 0) continue;\n"
    "    const room = Math.floor((width - 4) / 7.3);\n"
    "    box.group.classList.toggle('caller', box.y > to.y);\n"
    "    box.rect.setAttribute('x', x);\n"
    "    box.rect.setAttribute('width', width);\n"
    "    box.text.setAttribute('x', x + 3);\n"
    "    box.text.textContent = room < 3 ? '' :\n"
    "      box.name.length > room ? box.name.slice(0, room - 1) + '\\u2026' : box.name;\n"
    "  }\n"
    "}\n"
    "function search(words) {\n"
    "  let matched = 0, end = 0;\n"
    "  for (const box of boxes.slice(1)) {\n"
    "    const hit = words !== '' && box.name.toLowerCase().includes(words.toLowerCase());\n"
    "    box.group.classList.toggle('match', hit);\n"
    "    if (hit && box.start >= end) matched += box.size, end = box.start + box.size;\n"
    "  }\n"
    "  part('search').textContent =\n"
    "    words ? (100 * matched / boxes[0].size).toFixed(1) + '% matched' : 'Search';\n"
    "}\n"
    "for (const box of boxes) {\n"
    "  box.group.onclick = () => zoom(box);\n"
    "  box.group.onmouseover = () => part('status').textContent = box.title.replaceAll('\\n', '  "
    "');\n"
    "}\n"
    "part('reset').onclick = () => zoom(boxes[0]);\n"
    "part('search').onclick = () => search(prompt('Mark the functions whose name contains') ?? "
    "'');\n"
    "]]></script>\n";

struct drawing {
    const struct stack_export *stacks;
    double scale;  /* pixels for each unit of period */
    unsigned rows; /* with the one for the total */
    struct text out;
};

/* The object chooses the hue and the name the shade, alike in every run. */
static void append_colour(struct text *out, const struct export_name *name)
{
    static const unsigned hues[] = {8, 24, 42, 56, 90, 150};
    enum { KERNEL_HUE = 210 };
    uLong object = crc32(0, (const Bytef *)name->object, (uInt)strlen(name->object));
    uLong label = crc32(0, (const Bytef *)name->label, (uInt)strlen(name->label));
    if (!name->function)
        text_append(out, "#d4d4d4");
    else
        text_printf(out, "hsl(%u,75%%,%lu%%)",
                    name->function->cpumode == CPUMODE_KERNEL ? KERNEL_HUE
                                                              : hues[object % ARRAY_SIZE(hues)],
                    62 + label % 16);
}

static void append_cost(struct drawing *drawing, struct cost cost)
{
    if (drawing->stacks->event->counts_nanoseconds) {
        metric_format(&metrics[METRIC_SELF_TIME], &(struct hist_values){.self = cost}, 0,
                      &drawing->out);
        text_append(&drawing->out, ", ");
    }
    text_printf(&drawing->out, "%" PRIu64 " sample%s", cost.samples, cost.samples == 1 ? "" : "s");
}

static void append_caption(struct text *out, const char *label, double width)
{
    long room = (long)((width - 4) / CHARACTER_WIDTH);
    size_t length = strlen(label);
    if (room < 3)
        return;
    bool fits = escaped_prefix(label, length, (size_t)room) == length;
    text_append_xml(out, label, fits ? length : escaped_prefix(label, length, (size_t)room - 1));
    text_append(out, fits ? "" : "…");
}

static void draw_box(struct drawing *drawing, const struct export_name *name, unsigned row,
                     uint64_t start, struct cost cost)
{
    struct text *out = &drawing->out;
    double x = MARGIN + (double)start * drawing->scale;
    double width = (double)cost.period * drawing->scale;
    unsigned y = TOP + (drawing->rows - 1 - row) * ROW;
    text_printf(out, "<g data-start=\"%" PRIu64 "\" data-size=\"%" PRIu64 "\"><title>", start,
                cost.period);
    text_append_xml(out, name->label, strlen(name->label));
    text_printf(out, "\n%.2f%%, ", percent_of(cost.period, drawing->stacks->total.period));
    append_cost(drawing, cost);
    text_append(out, *name->object ? "\n" : "");
    text_append_xml(out, name->object, strlen(name->object));
    text_printf(out, "</title><rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\" fill=\"", x, y,
                width, ROW - 1);
    append_colour(out, name);
    text_printf(out, "\"/><text x=\"%.2f\" y=\"%u\">", x + 3, y + 12);
    append_caption(out, name->label, width);
    text_append(out, "</text></g>\n");
}

static bool is_visible(const struct drawing *drawing, const struct export_node *node)
{
    return (double)node->total.period * drawing->scale >= NARROWEST;
}

static void draw_boxes(struct drawing *drawing, FILE *stream)
{
    const struct stack_export *stacks = drawing->stacks;
    uint64_t *starts = NEW(uint64_t, stacks->depth_count + 1); /* of the next box at each depth */
    draw_box(drawing, &(struct export_name){"all", "", NULL}, 0, 0, stacks->total);
    for (uint32_t i = 0; i < stacks->node_count && layout_flush(&drawing->out, stream); i++) {
        const struct export_node *node = &stacks->nodes[i];
        uint64_t start = starts[node->depth];
        starts[node->depth] += node->total.period;
        starts[node->depth + 1] = start;
        if (is_visible(drawing, node))
            draw_box(drawing, &stacks->names.items[node->name], node->depth + 1, start,
                     node->total);
    }
    free(starts);
}

/* The recordings, the event and the filters. */
static void append_subject(const struct stack_export *stacks, struct text *out)
{
    struct text raw = {0};
    struct text escaped = {0};
    const struct profile *profile = stacks->selection->profile;
    text_append(&raw, profile->inputs[0]->name);
    if (profile->input_count > 1)
        text_printf(&raw, " and %zu more", profile->input_count - 1);
    text_printf(&raw, ": %s", stacks->event->name);
    vec_each (filter, &stacks->selection->filters.list) {
        text_append(&raw, " › ");
        filter_describe(filter, &raw);
    }
    text_append_escaped(&escaped, text_string(&raw));
    append_caption(out, text_string(&escaped), WIDTH - 2 * MARGIN);
    text_deinit(&raw);
    text_deinit(&escaped);
}

static void draw_surround(struct drawing *drawing)
{
    struct text *out = &drawing->out;
    unsigned height = TOP + drawing->rows * ROW + BOTTOM;
    text_printf(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
                "viewBox=\"0 0 %d %u\">\n%s<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
                "<text x=\"%d\" y=\"20\" style=\"font-weight:bold\">",
                WIDTH, height, WIDTH, height, style, MARGIN);
    append_subject(drawing->stacks, out);
    text_printf(out, "</text>\n<text x=\"%d\" y=\"40\">", MARGIN);
    append_cost(drawing, drawing->stacks->total);
    text_printf(out,
                "</text>\n<text id=\"reset\" class=\"button\" x=\"%d\" y=\"40\">Reset zoom</text>\n"
                "<text id=\"search\" class=\"button\" x=\"%d\" y=\"40\" text-anchor=\"end\">Search"
                "</text>\n<text id=\"status\" x=\"%d\" y=\"%u\">Click a box to zoom in.</text>\n",
                WIDTH - 220, WIDTH - MARGIN, MARGIN, height - 10);
}

void export_svg(const struct stack_export *stacks, FILE *stream)
{
    struct drawing drawing = {
        .stacks = stacks,
        .scale = (WIDTH - 2 * MARGIN) / (double)MAX(stacks->total.period, 1),
        .rows = 1,
    };
    for (uint32_t i = 0; i < stacks->node_count; i++)
        if (is_visible(&drawing, &stacks->nodes[i]))
            drawing.rows = MAX(drawing.rows, stacks->nodes[i].depth + 2);
    draw_surround(&drawing);
    text_append(&drawing.out, "<g id=\"boxes\">\n");
    draw_boxes(&drawing, stream);
    text_printf(&drawing.out, "</g>\n%s</svg>\n", script);
    layout_flush(&drawing.out, stream);
    text_deinit(&drawing.out);
}
