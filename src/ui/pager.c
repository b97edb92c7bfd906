#include "ui/pager.h"

enum { MARGINS = 4 };

static size_t count_rows(void *context)
{
    return ((struct pager *)context)->rows.count;
}

static void format_row(void *context, size_t index, int width UNUSED, struct line *out)
{
    const struct pager *pager = context;
    const struct pager_row *row = &pager->rows.items[index];
    const struct line *line = &pager->lines.items[row->line];
    line_add(out, ROLE_NORMAL, " ");
    if (row->length == line->text.length)
        line_append(out, line);
    else
        line_add_bytes(out, line->spans.items[0].role, line->text.bytes + row->start, row->length);
}

void pager_init(struct pager *pager, const char *title)
{
    static const struct list_class class = {.count = count_rows, .format = format_row};
    *pager = (struct pager){.title = xstrdup(title)};
    pager->list = (struct list){.class = &class, .context = pager, .no_cursor = true};
}

void pager_deinit(struct pager *pager)
{
    vec_each (line, &pager->lines)
        line_deinit(line);
    vec_deinit(&pager->lines);
    vec_deinit(&pager->rows);
    free(pager->title);
}

struct line *pager_add_line(struct pager *pager)
{
    return vec_push(&pager->lines, (struct line){0});
}

void pager_add_text(struct pager *pager, const char *raw)
{
    while (*raw) {
        size_t length = strcspn(raw, "\n");
        line_add_bytes(pager_add_line(pager), ROLE_NORMAL, raw, length);
        raw += length + (raw[length] == '\n');
    }
}

static void wrap(struct pager *pager, int width)
{
    pager->wrapped_width = width;
    pager->rows.count = 0;
    for (size_t i = 0; i < pager->lines.count; i++) {
        const struct line *line = &pager->lines.items[i];
        size_t start = 0;
        do {
            size_t length = line->text.length - start;
            if (line->spans.count == 1)
                length = wrap_length(line->text.bytes + start, length, width);
            vec_push(&pager->rows, {i, start, length});
            start += length;
        } while (start < line->text.length);
    }
}

void pager_draw(struct pager *pager, struct canvas canvas)
{
    int width = shown_width(pager->title) + 2;
    vec_each (line, &pager->lines)
        width = MAX(width, line->width);
    width = MIN(width + MARGINS, canvas.width);
    if (!pager->rows.count || width - MARGINS != pager->wrapped_width)
        wrap(pager, width - MARGINS);
    int height = (int)MIN(pager->rows.count + 2, (size_t)canvas.height);
    struct canvas box = canvas_part(canvas, (canvas.width - width) / 2,
                                    (canvas.height - height) / 2, width, height);
    list_draw(&pager->list, canvas_box(box, pager->title));
    list_mark_overflow(&pager->list, box);
}

void pager_print(const struct pager *pager, FILE *stream)
{
    vec_each (line, &pager->lines)
        line_print(line, stream);
}
