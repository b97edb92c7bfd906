/* Text in a box that scrolls. */
#pragma once

#include "ui/list.h"

/* A row of the screen: a whole line, or a piece of a wrapped one. */
struct pager_row {
    size_t line;
    size_t start, length;
};

struct pager {
    char *title;
    VEC(struct line) lines;
    VEC(struct pager_row) rows;
    int wrapped_width;
    struct list list;
};

void pager_init(struct pager *pager, const char *title);
void pager_deinit(struct pager *pager);
/* A new empty line to fill, valid until the next. Lines in a single role wrap. */
struct line *pager_add_line(struct pager *pager);
void pager_add_text(struct pager *pager, const char *raw);
/* Draws the box in the middle of CANVAS. */
void pager_draw(struct pager *pager, struct canvas canvas);
void pager_print(const struct pager *pager, FILE *stream);
