#include "ui/list.h"

enum {
    WHEEL_ROWS = 3,
    SIDEWAYS_STEP = 16,
};

size_t list_count(const struct list *list)
{
    return list->class->count(list->context);
}

static size_t page_of(const struct list *list)
{
    return (size_t)MAX(list->area.height, 1);
}

static size_t last_top(const struct list *list, size_t count)
{
    return count - MIN(count, page_of(list));
}

static void bring_into_view(struct list *list, size_t count)
{
    size_t page = page_of(list);
    list->cursor = count ? MIN(list->cursor, count - 1) : 0;
    if (!list->no_cursor && (list->cursor < list->top || list->cursor >= list->top + page)) {
        if (list->centre)
            list->top = list->cursor - MIN(list->cursor, page / 2);
        else
            list->top = list->cursor < list->top ? list->cursor : list->cursor + 1 - page;
    }
    list->centre = false;
    list->top = MIN(list->top, last_top(list, count));
}

void list_draw(struct list *list, struct canvas canvas)
{
    struct line line = {0};
    struct canvas heading = canvas_take_top(&canvas, list->class->heading && canvas.height > 1);
    size_t count = list_count(list);
    list->area = canvas_rect(canvas);
    bring_into_view(list, count);
    if (list->class->heading) {
        list->class->heading(list->context, canvas.width, &line);
        canvas_line(heading, -list->shift, 0, &line);
    }
    list->widest = line.width;
    for (int y = 0; y < canvas.height && list->top + y < count; y++) {
        line_clear(&line);
        list->class->format(list->context, list->top + y, canvas.width, &line);
        canvas_line(canvas, -list->shift, y, &line);
        list->widest = MAX(list->widest, line.width);
    }
    if (count && !list->no_cursor && !list->hides_cursor)
        canvas_paint(
            canvas_part(canvas, 0, (int)(list->cursor - list->top), LIST_WIDEST_HIGHLIGHT, 1),
            list->unfocused ? ROLE_MARKED : ROLE_SELECTED);
    line_deinit(&line);
}

static size_t stepped(size_t from, bool forward, size_t step, size_t last)
{
    return forward ? from + MIN(step, last - MIN(from, last)) : from - MIN(from, step);
}

/* Moves the cursor by STEP rows, and with SCROLL the rows too. */
static void travel(struct list *list, bool forward, size_t step, bool scroll)
{
    size_t count = list_count(list);
    if (!count)
        return;
    if (scroll || list->no_cursor)
        list->top = stepped(list->top, forward, step, last_top(list, count));
    list->cursor = stepped(list->cursor, forward, step, count - 1);
    if (list->class->moved)
        list->class->moved(list->context);
}

void list_move(struct list *list, enum movement movement)
{
    if (movement == MOVE_LEFT)
        list->shift = MAX(list->shift - SIDEWAYS_STEP, 0);
    else if (movement == MOVE_RIGHT)
        list->shift += list->shift + list->area.width < list->widest ? SIDEWAYS_STEP : 0;
    else if (movement == MOVE_UP || movement == MOVE_DOWN)
        travel(list, movement == MOVE_DOWN, 1, false);
    else if (movement == MOVE_PAGE_UP || movement == MOVE_PAGE_DOWN)
        travel(list, movement == MOVE_PAGE_DOWN, page_of(list), true);
    else
        travel(list, movement == MOVE_LAST, SIZE_MAX, true);
}

void list_jump(struct list *list, size_t row)
{
    list->cursor = row;
    list->centre = true;
    if (list->no_cursor)
        list->top = row;
}

void list_follow(struct list *list, size_t row)
{
    if (row < list->cursor && row < page_of(list))
        list->top = 0;
    else if (list->top)
        list->top = row - MIN(row, list->cursor - MIN(list->top, list->cursor));
    list->cursor = row;
}

void list_reveal(struct list *list, size_t rows)
{
    size_t end = list->cursor + MIN(rows + 1, page_of(list));
    list->top = MAX(list->top, end - MIN(end, page_of(list)));
}

bool list_mouse(struct list *list, struct mouse mouse)
{
    if (mouse.action == MOUSE_WHEEL_UP || mouse.action == MOUSE_WHEEL_DOWN)
        travel(list, mouse.action == MOUSE_WHEEL_DOWN, WHEEL_ROWS, true);
    if (mouse.action != MOUSE_PRESS || list->no_cursor || !rect_holds(list->area, mouse.x, mouse.y))
        return false;
    size_t row = list->top + (size_t)(mouse.y - list->area.y);
    if (row >= list_count(list))
        return false;
    if (row == list->cursor)
        return true;
    list->cursor = row;
    if (list->class->moved)
        list->class->moved(list->context);
    return false;
}

void list_print(const struct list *list, FILE *stream, struct job *job)
{
    struct line line = {0};
    if (list->class->heading) {
        list->class->heading(list->context, LIST_PRINT_WIDTH, &line);
        line_print(&line, stream);
    }
    size_t count = list_count(list);
    job_begin_stage(job, "Printing", count);
    for (size_t row = 0; row < count && !ferror(stream) && !job_cancelled(job); row++) {
        job_advance(job, 1);
        line_clear(&line);
        list->class->format(list->context, row, LIST_PRINT_WIDTH, &line);
        line_print(&line, stream);
    }
    line_deinit(&line);
}

void list_mark_overflow(const struct list *list, struct canvas box)
{
    if (list->area.height == box.height)
        return;
    if (list->top)
        canvas_text(box, box.width - 1, 1, ROLE_KEY, "↑");
    if (list->top < last_top(list, list_count(list)))
        canvas_text(box, box.width - 1, box.height - 2, ROLE_KEY, "↓");
}
