#include "browser/views/calltrace/call_trace_rows.h"

#include "browser/kit/format.h"
#include "model/profile/time_ranges.h"
#include "trace/losses.h"
#include "ui/list.h"

#include <inttypes.h>

enum {
    START_WIDTH = 13,
    DURATION_WIDTH = 10,
    DEPTH_WIDTH = 6,
    OBJECT_WIDTH = 14,
    WIDE_OBJECT_WIDTH = 22,
    WIDEST_ROW = 120,
    NAME_ROOM = 28,
    INDENT = 2,
    NANOSECONDS_PER_SECOND = 1000000000,
};

static bool has_times(const struct call_layout *layout)
{
    return !layout->outline->index->context->setup.timeless;
}

static int object_column(int width)
{
    return width < WIDEST_ROW ? width - OBJECT_WIDTH : WIDEST_ROW - WIDE_OBJECT_WIDTH;
}

void call_trace_heading(struct call_layout *layout, uint32_t depth, int width, struct line *out)
{
    if (has_times(layout)) {
        line_add_right(out, ROLE_HEADING, "Start", START_WIDTH);
        line_add_right(out, ROLE_HEADING, "Duration", DURATION_WIDTH);
    }
    line_add_right(out, ROLE_HEADING, "Depth", DEPTH_WIDTH);
    uint32_t levels =
        (uint32_t)MAX((object_column(width) - out->width - NAME_ROOM / 2) / INDENT, 2);
    /* It moves in strides, so that the rows do not shift at every key. */
    if (depth < layout->first_depth + !!layout->first_depth ||
        depth >= layout->first_depth + levels)
        layout->first_depth = depth < levels ? 0 : depth - levels / 2;
    line_add(out, ROLE_HEADING, "   Call");
    line_repeat(out, ROLE_HEADING, " ", object_column(width) - out->width);
    line_add(out, ROLE_HEADING, "Object");
}

static void add_times(const struct call_layout *layout, const struct call_row *row,
                      struct line *out)
{
    struct text text = {0};
    bool is_early = row->time < layout->start_time; /* the trace begins before its first sample */
    uint64_t start = is_early ? layout->start_time - row->time : row->time - layout->start_time;
    text_printf(&text, "%s%" PRIu64 ".%09" PRIu64, is_early ? "-" : "",
                start / NANOSECONDS_PER_SECOND, start % NANOSECONDS_PER_SECOND);
    line_add_right(out, ROLE_DIM, text_string(&text), START_WIDTH);

    text_clear(&text);
    uint64_t duration = row->end_time - MIN(row->end_time, row->time);
    if (row->ended || duration) {
        text_append(&text, row->ended ? "" : ">");
        duration_format(duration, &text);
    }
    struct call_row thread = call_row_of_thread(layout->outline->index, row->thread);
    line_add_right(out, heat_role(share_of(duration, thread.end_time - thread.time)),
                   text_string(&text), DURATION_WIDTH);
    text_deinit(&text);
}

static void describe_thread(const struct call_index *index, const struct call_row *row,
                            struct text *out)
{
    const struct indexed_thread *thread = &index->threads.items[row->thread];
    text_printf(out, "%s %d, ", call_row_thread(index, row).report_comm ?: "thread", thread->tid);
    text_append_count(out, thread->call_count);
    text_append(out, thread->call_count == 1 ? " call" : " calls");
}

static void describe_call(const struct location *location, struct text *out)
{
    const struct symbol *symbol =
        location->object ? object_symbol_at(location->object, location->offset) : NULL;
    if (symbol)
        text_append(out, symbol_name(location->object, symbol));
    else
        text_printf(out, "0x%" PRIx64, location->offset);
}

static enum role describe(const struct call_index *index, const struct call_row *row,
                          const struct location *location, struct text *out)
{
    if (row->kind == ROW_THREAD) {
        describe_thread(index, row, out);
        return ROLE_STRONG;
    }
    if (row->kind == ROW_PAUSE) {
        text_append(out, row->is_system_call ? "[system call]" : "[interrupted]");
        return ROLE_DIM;
    }
    if (row->kind == ROW_ERROR) {
        text_printf(out, "⚠ %s", trace_error_message(row->error));
        return ROLE_WARNING;
    }
    describe_call(location, out);
    return row->address >= KERNEL_START ? ROLE_KERNEL : ROLE_SYMBOL;
}

void call_trace_row(const struct call_layout *layout, const struct call_row *row, int width,
                    struct line *out)
{
    const struct call_index *index = layout->outline->index;
    if (has_times(layout))
        add_times(layout, row, out);
    if (row->kind == ROW_THREAD)
        line_repeat(out, ROLE_DIM, " ", DEPTH_WIDTH + 1);
    else
        line_printf(out, ROLE_DIM, "%*u ", DEPTH_WIDTH, row->depth);
    int indent = INDENT * (int)(row->depth - MIN(row->depth, layout->first_depth));
    if (width != LIST_PRINT_WIDTH)
        indent = MIN(indent, object_column(width) - out->width - NAME_ROOM / 2);
    line_repeat(out, ROLE_NORMAL, " ", indent);
    line_add(out, ROLE_ARROW,
             !row->has_children                           ? "  "
             : call_outline_is_open(layout->outline, row) ? "▾ "
                                                          : "▸ ");

    struct location location = call_row_locate(index, row);
    struct text name = {0};
    enum role role = describe(index, row, &location, &name);
    bool has_object = location.object && (row->kind == ROW_CALL || row->kind == ROW_ERROR);
    int end = has_object && width != LIST_PRINT_WIDTH ? object_column(width) - 1 : width;
    line_add_name(out, role, text_string(&name), end - out->width);
    text_deinit(&name);
    if (has_object) {
        line_pad(out, MAX(object_column(width), out->width + 1));
        line_add_name(out, ROLE_OBJECT, object_short_name(location.object), width - out->width);
    }
}
