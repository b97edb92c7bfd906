#include "print/export/flame_svg.h"

#include "base/escape.h"
#include "print/export/quoting.h"

#include <inttypes.h>

/* In pixels. The script has the same width, margin and character width. */
enum { WIDTH = 1200, MARGIN = 10, ROW = 17, TOP = 72, BOTTOM = 30 };
#define CHARACTER_WIDTH 7.3
#define NARROWEST 0.1
/* A narrower box cannot be made out, so it adds no row. */
#define NARROWEST_OF_A_ROW 2.0

enum { MOST_ROWS = 1100, MOST_BYTES_OF_BOXES = 9500000, LONGEST_LABEL = 1000, NOTABLE_PERCENT = 5 };

static const char style_sheet[] =
    "<style>text{font:12px monospace;fill:#111}#boxes g,.button{cursor:pointer}"
    "#boxes g:hover rect{stroke:#111}#boxes .match rect{fill:#e879f9}.button{fill:#1d4ed8}"
    "#boxes .caller{opacity:.5}</style>\n";

static const char script[] =
    "<script><![CDATA[\n"
    "const part = id => document.getElementById(id);\n"
    "const boxes = [...part('boxes').children].map(group => {\n"
    "  const [title, rect, text] = group.children;\n"
    "  const lines = title.textContent.split('\\n');\n"
    "  return {group, rect, text, lines, name: lines[0], y: +rect.getAttribute('y'),\n"
    "          start: +group.dataset.start, size: +group.dataset.size};\n"
    "});\n"
    "function caption(name, room) {\n"
    "  if (room < 3) return '';\n"
    "  if (!/^0x[0-9a-f]+$/.test(name))\n"
    "    return name.length > room ? name.slice(0, room - 1) + '\\u2026' : name;\n"
    "  name = name.replace(/^0x0+(?=.)/, '0x');\n"
    "  return name.length > room ? '\\u2026' + name.slice(1 - room) : name;\n"
    "}\n"
    "function zoom(to) {\n"
    "  for (const box of boxes) {\n"
    "    const start = Math.max(box.start, to.start);\n"
    "    const size = Math.min(box.start + box.size, to.start + to.size) - start;\n"
    "    const x = 10 + (start - to.start) / to.size * 1180, width = size / to.size * 1180;\n"
    "    box.group.style.display = size > 0 ? '' : 'none';\n"
    "    if (size <= 0) continue;\n"
    "    box.group.classList.toggle('caller', box.y > to.y);\n"
    "    box.rect.setAttribute('x', x);\n"
    "    box.rect.setAttribute('width', width);\n"
    "    box.text.setAttribute('x', x + 3);\n"
    "    box.text.textContent = caption(box.name, Math.floor((width - 4) / 7.3));\n"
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
    "  box.group.onmouseover = () => part('status').textContent =\n"
    "    [caption(box.name, 70), ...box.lines.slice(1)].join('  ');\n"
    "}\n"
    "part('reset').onclick = () => zoom(boxes[0]);\n"
    "part('search').onclick = () =>\n"
    "  search(prompt('Mark the functions whose name contains') ?? '');\n"
    "if (document.documentElement === part('boxes').ownerSVGElement) {\n"
    "  onscroll = () => part('heading').setAttribute('transform', `translate(0 ${scrollY})`);\n"
    "  onload = () => { scrollTo(0, boxes[0].y + 100); onscroll(); };\n"
    "}\n"
    "]]></script>\n";

struct box {
    uint32_t node, row;
    uint64_t start, size;
};

struct drawing {
    const struct flame_style *style;
    double scale; /* pixels for each unit of size */
    VEC(struct box) boxes;
    uint32_t rows;
    bool is_thinned; /* so much that the reader should know */
    struct text out, label;
};

static void append_xml(struct text *out, const char *escaped)
{
    text_append_xml(out, escaped, strlen(escaped));
}

/* Valid until the next call. */
static const char *shortened(struct drawing *drawing, const char *escaped, size_t most)
{
    if (strnlen(escaped, most + 1) <= most)
        return escaped;
    while ((escaped[most] & 0xc0) == 0x80)
        most--;
    text_clear(&drawing->label);
    text_append_bytes(&drawing->label, escaped, most);
    text_append(&drawing->label, "…");
    return text_string(&drawing->label);
}

/* Addresses differ at their ends. */
static void append_address(struct text *out, const char *digits, size_t room)
{
    while (digits[0] == '0' && digits[1])
        digits++;
    size_t length = strlen(digits);
    bool fits = length + strlen("0x") <= room;
    text_append(out, fits ? "0x" : "…");
    text_append(out, digits + length - MIN(length, room - 1));
}

static void append_caption(struct text *out, const char *label, double width)
{
    long room = (long)((width - 4) / CHARACTER_WIDTH);
    size_t length = strlen(label);
    if (room < 3)
        return;
    if (length > 2 && !strncmp(label, "0x", 2) &&
        !label[2 + strspn(label + 2, "0123456789abcdef")]) {
        append_address(out, label + 2, (size_t)room);
        return;
    }
    bool fits = escaped_prefix(label, length, (size_t)room) == length;
    text_append_xml(out, label, fits ? length : escaped_prefix(label, length, (size_t)room - 1));
    text_append(out, fits ? "" : "…");
}

static void draw_box(struct drawing *drawing, const struct box *box)
{
    static const struct export_name all = {"all", ""};
    const struct flame_style *style = drawing->style;
    const struct export_name *name =
        box->node == NO_ID ? &all
                           : &style->stacks->names.items[style->stacks->nodes[box->node].name];
    struct text *out = &drawing->out;
    double x = MARGIN + (double)box->start * drawing->scale;
    double width = (double)box->size * drawing->scale;
    unsigned y = TOP + (drawing->rows - 1 - box->row) * ROW;
    text_printf(out, "<g data-start=\"%" PRIu64 "\" data-size=\"%" PRIu64 "\"><title>", box->start,
                box->size);
    append_xml(out, shortened(drawing, name->label, LONGEST_LABEL));
    text_append_char(out, '\n');
    style->append_cost(style, box->node, out);
    text_append(out, *name->object ? "\n" : "");
    append_xml(out, shortened(drawing, name->object, LONGEST_LABEL));
    text_printf(out, "</title><rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\" fill=\"", x, y,
                width, ROW - 1);
    style->append_colour(style, box->node, out);
    text_printf(out, "\"/><text x=\"%.2f\" y=\"%u\">", x + 3, y + 12);
    append_caption(out, shortened(drawing, name->label, LONGEST_LABEL), width);
    text_append(out, "</text></g>\n");
}

static uint32_t count_rows(struct drawing *drawing)
{
    const struct flame_style *style = drawing->style;
    uint32_t rows = 1;
    for (uint32_t i = 0; i < style->stacks->node_count; i++)
        if ((double)style->size(style, i) * drawing->scale >= NARROWEST_OF_A_ROW)
            rows = MAX(rows, style->stacks->nodes[i].depth + 2);
    return MIN(rows, MOST_ROWS);
}

static void list_boxes(struct drawing *drawing)
{
    const struct flame_style *style = drawing->style;
    const struct stack_export *stacks = style->stacks;
    uint64_t *starts = NEW(uint64_t, stacks->depth_count + 1); /* of the next box at each depth */
    uint64_t too_high = 0;
    vec_push(&drawing->boxes, {NO_ID, 0, 0, style->size(style, NO_ID)});
    for (uint32_t i = 0; i < stacks->node_count; i++) {
        uint32_t depth = stacks->nodes[i].depth;
        struct box box = {i, depth + 1, starts[depth], style->size(style, i)};
        starts[depth] += box.size;
        starts[depth + 1] = box.start;
        if (box.row < drawing->rows && (double)box.size * drawing->scale >= NARROWEST)
            vec_push(&drawing->boxes, box);
        too_high += box.row == drawing->rows ? box.size : 0;
    }
    drawing->is_thinned = percent_of(too_high, style->size(style, NO_ID)) >= NOTABLE_PERCENT;
    free(starts);
}

/* A box comes after the one that it stands on. */
static int widest_first(const void *left, const void *right)
{
    const struct box *a = left;
    const struct box *b = right;
    return COMPARE(b->size, a->size) ?: COMPARE(a->row, b->row) ?: COMPARE(a->node, b->node);
}

static int in_preorder(const void *left, const void *right)
{
    return COMPARE(((const struct box *)left)->node + 1, ((const struct box *)right)->node + 1);
}

/* Fewer rows afterwards make no box longer. */
static void keep_what_fits(struct drawing *drawing)
{
    vec_sort(&drawing->boxes, widest_first);
    size_t kept = 0;
    uint32_t rows = 1;
    for (size_t bytes = 0; kept < drawing->boxes.count; kept++) {
        draw_box(drawing, &drawing->boxes.items[kept]);
        bytes += drawing->out.length;
        text_clear(&drawing->out);
        if (bytes > MOST_BYTES_OF_BOXES)
            break;
        rows = MAX(rows, drawing->boxes.items[kept].row + 1);
    }
    drawing->is_thinned |= kept < drawing->boxes.count;
    drawing->boxes.count = kept;
    drawing->rows = rows;
    vec_sort(&drawing->boxes, in_preorder);
}

static void append_subject(struct drawing *drawing)
{
    const struct stack_export *stacks = drawing->style->stacks;
    struct text raw = {0};
    struct text escaped = {0};
    text_printf(&raw, "%s: %s", drawing->style->subject, stacks->event->name);
    vec_each (filter, &stacks->request.selection->filters.list) {
        text_append(&raw, " › ");
        filter_describe(filter, &raw);
    }
    text_append_escaped(&escaped, text_string(&raw));
    append_caption(&drawing->out, shortened(drawing, text_string(&escaped), LONGEST_LABEL),
                   WIDTH - 2 * MARGIN);
    text_deinit(&raw);
    text_deinit(&escaped);
}

/* It comes after the boxes, since it stays in view above them. */
static void draw_heading(struct drawing *drawing)
{
    struct text *out = &drawing->out;
    text_printf(out,
                "<g id=\"heading\"><rect width=\"100%%\" height=\"%d\" fill=\"#fff\"/>\n"
                "<text x=\"%d\" y=\"20\" style=\"font-weight:bold\">",
                TOP - 4, MARGIN);
    append_subject(drawing);
    text_printf(out, "</text>\n<text x=\"%d\" y=\"40\">", MARGIN);
    drawing->style->append_cost(drawing->style, NO_ID, out);
    text_printf(out,
                "</text>\n<text id=\"reset\" class=\"button\" x=\"%d\" y=\"40\">Reset zoom</text>\n"
                "<text id=\"search\" class=\"button\" x=\"%d\" y=\"40\" text-anchor=\"end\">Search"
                "</text>\n<text id=\"status\" x=\"%d\" y=\"60\">Click a box to zoom in.%s</text>"
                "</g>\n",
                WIDTH - 220, WIDTH - MARGIN, MARGIN,
                drawing->is_thinned ? " The narrowest and highest boxes are left out; --focus or "
                                      "--fold-recursion leaves fewer to draw."
                                    : "");
}

void flame_svg_write(const struct flame_style *style, FILE *stream)
{
    struct drawing drawing = {style,
                              (WIDTH - 2 * MARGIN) / (double)MAX(style->size(style, NO_ID), 1)};
    struct text *out = &drawing.out;
    drawing.rows = count_rows(&drawing);
    list_boxes(&drawing);
    keep_what_fits(&drawing);
    unsigned height = TOP + drawing.rows * ROW + BOTTOM;
    text_printf(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
                "viewBox=\"0 0 %d %u\">\n%s<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
                "<text x=\"%d\" y=\"%u\">%s</text>\n<g id=\"boxes\">\n",
                WIDTH, height, WIDTH, height, style_sheet, MARGIN, height - 10, style->legend);
    for (size_t i = 0; i < drawing.boxes.count && layout_flush(out, stream); i++)
        draw_box(&drawing, &drawing.boxes.items[i]);
    text_append(out, "</g>\n");
    draw_heading(&drawing);
    text_printf(out, "%s</svg>\n", script);
    layout_flush(out, stream);
    vec_deinit(&drawing.boxes);
    text_deinit(out);
    text_deinit(&drawing.label);
}
