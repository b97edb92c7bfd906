/* A frame is drawn into a grid of cells, which a display then shows. A canvas is a rectangle of
 * that grid with coordinates of its own. It clips whatever falls outside and may be empty, so
 * drawing code needs no checks of size. */
#pragma once

#include "ui/line.h"

struct cell {
    char glyph[11]; /* UTF-8; empty in the right half of a wide character */
    uint8_t role;
};

/* Zeroed is empty. */
struct grid {
    struct cell *cells;
    int width, height;
    int cursor_x, cursor_y; /* negative: hidden */
};

struct rect {
    int x, y, width, height;
};

struct canvas {
    struct grid *grid;
    int x, y; /* on the screen */
    int width, height;
};

/* Blanks the grid at this size and returns all of it. */
struct canvas grid_reset(struct grid *grid, int width, int height);
void grid_print_row(const struct grid *grid, int y, FILE *stream);
void grid_deinit(struct grid *grid);

static inline struct cell *grid_cell(const struct grid *grid, int x, int y)
{
    return &grid->cells[y * grid->width + x];
}

static inline bool rect_holds(struct rect rect, int x, int y)
{
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

/* Where it lies on the screen, which is where mouse events are measured. */
static inline struct rect canvas_rect(struct canvas canvas)
{
    return (struct rect){canvas.x, canvas.y, canvas.width, canvas.height};
}

struct canvas canvas_part(struct canvas canvas, int x, int y, int width, int height);
/* Cut ROWS off the top or bottom of CANVAS and return them. */
struct canvas canvas_take_top(struct canvas *canvas, int rows);
struct canvas canvas_take_bottom(struct canvas *canvas, int rows);

/* X may be negative, to scroll sideways. These return the column after the text. */
int canvas_line(struct canvas canvas, int x, int y, const struct line *line);
int canvas_text(struct canvas canvas, int x, int y, enum role role, const char *raw);
/* Wraps RAW at spaces. Returns the rows that it needs. */
int canvas_paragraph(struct canvas canvas, enum role role, const char *raw);
/* A paragraph in the middle: why a view is empty, and what to do instead. */
void canvas_notice(struct canvas canvas, const char *raw);
/* Likewise, with ADVICE as a paragraph of its own. */
void canvas_notice_with_advice(struct canvas canvas, const char *raw, const char *advice);
/* A horizontal line across row Y, with a TITLE unless that is NULL. */
void canvas_rule(struct canvas canvas, int y, const char *title);
/* Blanks the canvas, draws a border with TITLE and returns the inside. */
struct canvas canvas_box(struct canvas canvas, const char *title);
void canvas_fill(struct canvas canvas, enum role role, const char *glyph);
/* Changes the role of every cell but the shades, and keeps the text. */
void canvas_paint(struct canvas canvas, enum role role);
void canvas_place_cursor(struct canvas canvas, int x, int y);

/* The length of the start of escaped text that goes on one row of WIDTH, ending at a space where
 * it can. Above zero for any text. */
size_t wrap_length(const char *escaped, size_t length, int width);
