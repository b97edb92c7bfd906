/* A scrolling list with a cursor. It asks only for the rows in view, so its length costs nothing.
 * Set `class` and `context`, and zero the rest. */
#pragma once

#include "base/job.h"
#include "ui/canvas.h"
#include "ui/input.h"

/* The width that rows are formatted for in print, where nothing should be cut. */
enum { LIST_PRINT_WIDTH = 1 << 16 };

/* Moving the cursor resends the highlighted part of two rows; this bounds those bytes. */
enum { LIST_WIDEST_HIGHLIGHT = 100 };

struct list_class {
    size_t (*count)(void *context);
    /* Adds row ROW to the empty line OUT. What is wider than WIDTH scrolls sideways. */
    void (*format)(void *context, size_t row, int width, struct line *out);
    /* Optional: a line that stays above the rows. Called before them, once `top` and `area` are
     * settled, so it may lay them out. */
    void (*heading)(void *context, int width, struct line *out);
    /* Optional: the user moved the cursor. */
    void (*moved)(void *context);
};

struct list {
    const struct list_class *class;
    void *context;
    size_t cursor, top;
    int shift;      /* columns scrolled sideways */
    bool no_cursor; /* only scrolls, like a pager */
    bool hides_cursor;
    bool unfocused; /* the cursor is drawn faintly */
    /* As last drawn: */
    struct rect area; /* of the rows, on the screen */
    int widest;
    bool centre; /* the next frame puts the cursor in the middle, if it is out of view */
};

size_t list_count(const struct list *list);
void list_draw(struct list *list, struct canvas canvas);
void list_move(struct list *list, enum movement movement);
/* Puts the cursor on ROW, without calling `moved`. */
void list_jump(struct list *list, size_t row);
/* The cursor's item has moved to ROW. A list that was scrolled keeps the cursor at its height,
 * until that rises to the first page; any other keeps its first rows. */
void list_follow(struct list *list, size_t row);
/* Scrolls so that as many as fit of the ROWS rows after the cursor are in view. */
void list_reveal(struct list *list, size_t rows);
/* A click moves the cursor and the wheel scrolls. True for a click on the cursor's own row, which
 * stands for Enter. */
bool list_mouse(struct list *list, struct mouse mouse);
/* The heading and every row. Stops when a write fails or JOB is cancelled. */
void list_print(const struct list *list, FILE *stream, struct job *job);
/* Shows on the right border of BOX, which surrounds the list, that rows lie above or below. */
void list_mark_overflow(const struct list *list, struct canvas box);
