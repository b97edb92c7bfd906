#include "ui/canvas.h"

#include "base/escape.h"

enum { NOTICE_WIDTH = 72 };

struct canvas grid_reset(struct grid *grid, int width, int height)
{
    size_t count = (size_t)width * height;
    if (!grid->cells || width != grid->width || height != grid->height)
        grid->cells = xreallocarray(grid->cells, count + 1, sizeof *grid->cells);
    *grid = (struct grid){grid->cells, width, height, -1, -1};
    for (size_t i = 0; i < count; i++)
        grid->cells[i] = (struct cell){" ", ROLE_NORMAL};
    return (struct canvas){grid, 0, 0, width, height};
}

void grid_print_row(const struct grid *grid, int y, FILE *stream)
{
    int end = grid->width;
    while (end && !strcmp(grid_cell(grid, end - 1, y)->glyph, " "))
        end--;
    for (int x = 0; x < end; x++)
        fputs(grid_cell(grid, x, y)->glyph, stream);
    fputc('\n', stream);
}

void grid_deinit(struct grid *grid)
{
    free(grid->cells);
    *grid = (struct grid){0};
}

static int clamp(int value, int low, int high)
{
    return MAX(low, MIN(value, high));
}

struct canvas canvas_part(struct canvas canvas, int x, int y, int width, int height)
{
    int left = clamp(x, 0, canvas.width);
    int top = clamp(y, 0, canvas.height);
    return (struct canvas){canvas.grid, canvas.x + left, canvas.y + top,
                           clamp(x + width, left, canvas.width) - left,
                           clamp(y + height, top, canvas.height) - top};
}

struct canvas canvas_take_top(struct canvas *canvas, int rows)
{
    struct canvas taken = canvas_part(*canvas, 0, 0, canvas->width, rows);
    canvas->y += taken.height;
    canvas->height -= taken.height;
    return taken;
}

struct canvas canvas_take_bottom(struct canvas *canvas, int rows)
{
    struct canvas taken = canvas_part(*canvas, 0, canvas->height - rows, canvas->width, rows);
    canvas->height -= taken.height;
    return taken;
}

static void put_cell(struct canvas canvas, int x, int y, enum role role, const char *glyph,
                     size_t length)
{
    if (x < 0 || x >= canvas.width || y < 0 || y >= canvas.height)
        return;
    struct cell *cell = grid_cell(canvas.grid, canvas.x + x, canvas.y + y);
    /* Half of a wide character cannot stay. */
    if (length && !cell->glyph[0])
        cell[-1] = (struct cell){" ", cell[-1].role};
    if (canvas.x + x + 1 < canvas.grid->width && !cell[1].glyph[0])
        cell[1] = (struct cell){" ", cell[1].role};
    /* Combining marks that do not fit are dropped whole. */
    while (length >= sizeof cell->glyph)
        while ((glyph[--length] & 0xc0) == 0x80)
            continue;
    *cell = (struct cell){.role = role};
    memcpy(cell->glyph, glyph, length);
}

static int put_escaped(struct canvas canvas, int x, int y, enum role role, const char *escaped,
                       size_t length)
{
    while (length && x < canvas.width) {
        if (!(escaped[0] & 0x80) && (length == 1 || !(escaped[1] & 0x80))) {
            put_cell(canvas, x++, y, role, escaped++, 1);
            length--;
            continue;
        }
        /* Marks with nothing to combine with are dropped: they would join another text's cell. */
        size_t taken = 0;
        for (size_t room = 0; !taken; room++)
            taken = escaped_prefix(escaped, length, room);
        int cells = (int)escaped_width(escaped, taken);
        if (cells == 2 && (x < 0 || x + 1 == canvas.width)) {
            put_cell(canvas, x, y, role, " ", 1);
            put_cell(canvas, x + 1, y, role, " ", 1);
        } else if (cells) {
            put_cell(canvas, x, y, role, escaped, taken);
            if (cells == 2)
                put_cell(canvas, x + 1, y, role, "", 0);
        }
        x += cells;
        escaped += taken;
        length -= taken;
    }
    return x;
}

int canvas_line(struct canvas canvas, int x, int y, const struct line *line)
{
    size_t start = 0;
    int at = x;
    vec_each (span, &line->spans) {
        at = put_escaped(canvas, at, y, span->role, line->text.bytes + start, span->end - start);
        start = span->end;
    }
    return x + line->width;
}

int canvas_text(struct canvas canvas, int x, int y, enum role role, const char *raw)
{
    struct line line = {0};
    line_add(&line, role, raw);
    int end = canvas_line(canvas, x, y, &line);
    line_deinit(&line);
    return end;
}

size_t wrap_length(const char *escaped, size_t length, int width)
{
    size_t fitting = escaped_prefix(escaped, length, MAX(width, 2));
    if (fitting == length)
        return length;
    const char *space = memrchr(escaped + fitting / 2, ' ', fitting - fitting / 2 + 1);
    return space ? (size_t)(space - escaped) + 1 : fitting;
}

int canvas_paragraph(struct canvas canvas, enum role role, const char *raw)
{
    struct text escaped = {0};
    int y = 0;
    text_append_escaped(&escaped, raw);
    for (size_t at = 0, length; at < escaped.length; at += length) {
        length = wrap_length(escaped.bytes + at, escaped.length - at, canvas.width);
        put_escaped(canvas, 0, y++, role, escaped.bytes + at, length);
    }
    text_deinit(&escaped);
    return y;
}

void canvas_notice_with_advice(struct canvas canvas, const char *raw, const char *advice)
{
    int widest = MAX(shown_width(raw), shown_width(advice));
    int width = MIN(MIN(widest, NOTICE_WIDTH), MAX(canvas.width - 2, 1));
    int x = (canvas.width - width) / 2;
    struct canvas nowhere = canvas_part(canvas, x, 0, width, 0);
    int upper = canvas_paragraph(nowhere, ROLE_NORMAL, raw) + (*advice != '\0');
    int lower = canvas_paragraph(nowhere, ROLE_NORMAL, advice);
    int y = MAX(canvas.height - upper - lower, 0) / 3;
    canvas_paragraph(canvas_part(canvas, x, y, width, upper), ROLE_NORMAL, raw);
    canvas_paragraph(canvas_part(canvas, x, y + upper, width, lower), ROLE_NORMAL, advice);
}

void canvas_notice(struct canvas canvas, const char *raw)
{
    canvas_notice_with_advice(canvas, raw, "");
}

void canvas_fill(struct canvas canvas, enum role role, const char *glyph)
{
    for (int y = 0; y < canvas.height; y++)
        for (int x = 0; x < canvas.width; x++)
            put_cell(canvas, x, y, role, glyph, strlen(glyph));
}

void canvas_paint(struct canvas canvas, enum role role)
{
    for (int y = 0; y < canvas.height; y++) {
        for (int x = 0; x < canvas.width; x++) {
            struct cell *cell = grid_cell(canvas.grid, canvas.x + x, canvas.y + y);
            cell->role = role_is_shade(cell->role) ? cell->role : role;
        }
    }
}

void canvas_rule(struct canvas canvas, int y, const char *title)
{
    canvas_fill(canvas_part(canvas, 0, y, canvas.width, 1), ROLE_BORDER, "─");
    if (!title)
        return;
    struct line line = {0};
    line_add(&line, ROLE_NORMAL, " ");
    line_add_name(&line, ROLE_STRONG, title, canvas.width - 5);
    line_add(&line, ROLE_NORMAL, " ");
    canvas_line(canvas, 2, y, &line);
    line_deinit(&line);
}

struct canvas canvas_box(struct canvas canvas, const char *title)
{
    int right = canvas.width - 1;
    int bottom = canvas.height - 1;
    canvas_fill(canvas, ROLE_NORMAL, " ");
    if (canvas.width < 8 || canvas.height < 3)
        return canvas;
    canvas_fill(canvas_part(canvas, 0, 0, 1, bottom), ROLE_BORDER, "│");
    canvas_fill(canvas_part(canvas, right, 0, 1, bottom), ROLE_BORDER, "│");
    canvas_rule(canvas, 0, title);
    canvas_rule(canvas, bottom, NULL);
    canvas_text(canvas, 0, 0, ROLE_BORDER, "┌");
    canvas_text(canvas, right, 0, ROLE_BORDER, "┐");
    canvas_text(canvas, 0, bottom, ROLE_BORDER, "└");
    canvas_text(canvas, right, bottom, ROLE_BORDER, "┘");
    return canvas_part(canvas, 1, 1, right - 1, bottom - 1);
}

void canvas_place_cursor(struct canvas canvas, int x, int y)
{
    if (x < 0 || x >= canvas.width || y < 0 || y >= canvas.height)
        return;
    canvas.grid->cursor_x = canvas.x + x;
    canvas.grid->cursor_y = canvas.y + y;
}
