#include "trace/call_outline.h"

struct row_key {
    uint64_t thread, position;
};

void call_outline_set_rule(struct call_outline *outline, enum fold_rule rule)
{
    intern_deinit(&outline->exceptions);
    vec_deinit(&outline->exception_is_open);
    outline->rule = rule;
}

void call_outline_deinit(struct call_outline *outline)
{
    call_outline_set_rule(outline, FOLD_ALL);
    call_reader_destroy(outline->reader);
}

static bool is_long(const struct call_index *index, const struct call_row *row)
{
    if (row->kind == ROW_THREAD)
        return index->threads.count == 1;
    struct call_row thread = call_row_of_thread(index, row->thread);
    if (index->context->setup.timeless)
        return row->end_position - row->position > thread.end_position / 2;
    return row->end_time > row->time &&
           row->end_time - row->time > (thread.end_time - thread.time) / 2;
}

bool call_outline_is_open(const struct call_outline *outline, const struct call_row *row)
{
    struct row_key key = {row->thread, row->position};
    uint32_t id = intern_find(&outline->exceptions, &key, sizeof key);
    if (!row->has_children)
        return false;
    if (id != NO_ID)
        return outline->exception_is_open.items[id];
    return outline->rule == FOLD_ALL_BUT_LONG ? is_long(outline->index, row)
                                              : outline->rule == FOLD_NONE;
}

void call_outline_set_open(struct call_outline *outline, const struct call_row *row, bool open)
{
    struct row_key key = {row->thread, row->position};
    uint32_t id = intern(&outline->exceptions, &key, sizeof key);
    if (id == outline->exception_is_open.count)
        vec_push(&outline->exception_is_open, open);
    outline->exception_is_open.items[id] = open;
}

void call_outline_reveal(struct call_outline *outline, const struct call_row *row)
{
    for (struct call_row outer = *row; outer.kind != ROW_THREAD;) {
        outer = call_reader_parent(outline->reader, &outer);
        call_outline_set_open(outline, &outer, true);
    }
}

/* Rows shallower than DEPTH are known to be open. */
static struct call_row stand_in(struct call_outline *outline, struct call_row row, uint32_t depth)
{
    for (struct call_row outer = row; outer.depth > depth;) {
        outer = call_reader_parent(outline->reader, &outer);
        if (!call_outline_is_open(outline, &outer))
            row = outer;
    }
    return row;
}

struct call_row call_outline_stand_in(struct call_outline *outline, const struct call_row *row)
{
    return stand_in(outline, *row, 0);
}

static bool is_shown(const struct call_outline *outline, uint32_t thread)
{
    return outline->index->threads.items[thread].has_rows &&
           (!outline->shown_threads || outline->shown_threads[thread]);
}

bool call_outline_next(struct call_outline *outline, const struct call_row *row,
                       struct call_row *out)
{
    uint32_t thread = row ? row->thread + 1 : 0;
    if (row) {
        bool open = call_outline_is_open(outline, row);
        uint64_t from = row->kind == ROW_THREAD
                            ? (open ? 0 : NO_POSITION)
                            : MAX(row->position + 1, open ? 0 : row->end_position);
        if (call_reader_from(outline->reader, row->thread, from, out))
            return true;
    }
    while (thread < outline->index->threads.count && !is_shown(outline, thread))
        thread++;
    if (thread == outline->index->threads.count)
        return false;
    *out = call_row_of_thread(outline->index, thread);
    return true;
}

bool call_outline_previous(struct call_outline *outline, const struct call_row *row,
                           struct call_row *out)
{
    struct call_row earlier;
    if (row && row->kind != ROW_THREAD) {
        *out = call_reader_before(outline->reader, row->thread, row->position, &earlier)
                   ? stand_in(outline, earlier, row->depth)
                   : call_row_of_thread(outline->index, row->thread);
        return true;
    }
    for (uint32_t thread = row ? row->thread : (uint32_t)outline->index->threads.count; thread--;) {
        if (!is_shown(outline, thread))
            continue;
        *out = call_row_of_thread(outline->index, thread);
        if (call_outline_is_open(outline, out) &&
            call_reader_before(outline->reader, thread, NO_POSITION, &earlier))
            *out = stand_in(outline, earlier, 1);
        return true;
    }
    return false;
}
