#include "browser/views/spans/span_rows.h"

#include "arch/system_calls.h"
#include "browser/kit/format.h"
#include "browser/kit/moments.h"
#include "browser/kit/states.h"

#include <math.h>

enum {
    NUMBER_WIDTH = TIME_WIDTH + 1,
    WIDEST_HISTOGRAM = 60,
    WIDEST_NAME = 48,
    PRINTED_WIDTH = 200,
    WIDE_SCREEN = 110,
    BAR_WIDTH = 10,
    START_WIDTH = 12,
    THREAD_WIDTH = 25,
    MICROSECOND = 1000,
};

static void add_count(struct line *out, enum role role, uint64_t count, int width)
{
    struct text text = {0};
    text_append_count(&text, count);
    line_add_right(out, role, text_string(&text), width);
    text_deinit(&text);
}

static void add_error(struct line *out, int error)
{
    if (system_error_name(error))
        line_add(out, ROLE_WARNING, system_error_name(error));
    else
        line_printf(out, ROLE_WARNING, "error %d", error);
}

/* Lengths go by their logarithm, and a single call is never too low to see. */
static void add_histogram(struct line *out, struct call_range calls, uint64_t shortest,
                          uint64_t longest, int width)
{
    static const char *const heights[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇"};
    size_t up_to[WIDEST_HISTOGRAM + 1] = {0}, highest = 1;
    double first = (double)MAX(shortest, 1), ratio = (double)longest / first;
    for (int i = 1; i <= width; i++) {
        double edge = fmin(first * pow(ratio, (double)i / width), 0x1p63);
        up_to[i] = i < width ? MAX(calls_between(calls, 0, (uint64_t)edge).count, up_to[i - 1])
                             : calls.count;
        highest = MAX(highest, up_to[i] - up_to[i - 1]);
    }
    for (int i = 0; i < width; i++)
        line_add(out, ROLE_TIMELINE, heights[howmany(7 * (up_to[i + 1] - up_to[i]), highest)]);
}

/* The names */

struct name_layout {
    int name_end, histogram_width, end;
    bool has_longest, has_errors;
};

static struct name_layout lay_out_names(const struct span_sheet *sheet, int width)
{
    enum { LEAST_HISTOGRAM = 14, ERRORS_WIDTH = 14, WIDE_ERRORS_WIDTH = 24 };
    struct name_layout layout = {.end = MIN(width, PRINTED_WIDTH),
                                 .has_longest = width >= WIDE_SCREEN};
    vec_each (group, &sheet->table.groups) {
        layout.name_end = MAX(layout.name_end,
                              1 + shown_width(profile_string(sheet->scene->profile, group->name)));
        layout.has_errors |= group->failures > 0;
    }
    layout.has_longest |= !layout.has_errors;
    int rest = layout.end - NUMBER_WIDTH * (4 + layout.has_longest) - 2 -
               layout.has_errors * (width >= WIDE_SCREEN ? WIDE_ERRORS_WIDTH : ERRORS_WIDTH);
    layout.name_end = MAX(MIN(MIN(layout.name_end, WIDEST_NAME), rest - LEAST_HISTOGRAM), 6);
    layout.histogram_width = MAX(MIN(rest - layout.name_end, WIDEST_HISTOGRAM), 1);
    return layout;
}

static size_t count_names(void *sheet)
{
    return ((struct span_sheet *)sheet)->table.groups.count;
}

static void head_names(void *context, int width, struct line *out)
{
    const struct span_sheet *sheet = context;
    struct name_layout layout = lay_out_names(sheet, width);
    line_add_heading(out, "Span", 5);
    line_pad(out, layout.name_end);
    line_add_heading(out, "Calls", NUMBER_WIDTH);
    line_add_right(out, ROLE_SORTED_HEADING, "Total▼", NUMBER_WIDTH);
    line_add_heading(out, "Median", NUMBER_WIDTH);
    line_add_heading(out, "p99", NUMBER_WIDTH);
    if (layout.has_longest)
        line_add_heading(out, "Longest", NUMBER_WIDTH);
    line_pad(out, out->width + 2);
    int end = out->width + layout.histogram_width;
    line_add_duration(out, ROLE_DIM, sheet->table.shortest, 0);
    line_add_duration(out, ROLE_DIM, sheet->table.longest, MAX(end - out->width, NUMBER_WIDTH - 1));
    if (layout.has_errors)
        line_add_heading(out, "Errors", NUMBER_WIDTH - 1);
}

static void format_name(void *context, size_t row, int width, struct line *out)
{
    const struct span_sheet *sheet = context;
    const struct span_group *group = &sheet->table.groups.items[row];
    struct name_layout layout = lay_out_names(sheet, width);
    line_pad(out, 1);
    line_add_function_name(out, group->all.calls[0]->is_system_call ? ROLE_KERNEL : ROLE_SYMBOL,
                           profile_string(sheet->scene->profile, group->name),
                           width == LIST_PRINT_WIDTH ? width : layout.name_end - 1);
    line_pad(out, layout.name_end);
    line_pad(out, out->width + 1);
    add_count(out, ROLE_NORMAL, group->chosen.count, NUMBER_WIDTH - 1);
    line_add_duration(out, ROLE_NORMAL, group->total, NUMBER_WIDTH);
    line_add_duration(out, ROLE_NORMAL, calls_percentile(group->chosen, 50), NUMBER_WIDTH);
    line_add_duration(out, ROLE_NORMAL, calls_percentile(group->chosen, 99), NUMBER_WIDTH);
    if (layout.has_longest)
        line_add_duration(out, ROLE_NORMAL, calls_percentile(group->chosen, 100), NUMBER_WIDTH);
    line_pad(out, out->width + 2);
    add_histogram(out, group->chosen, sheet->table.shortest, sheet->table.longest,
                  layout.histogram_width);
    if (!group->failures)
        return;
    add_count(out, ROLE_NORMAL, group->failures, NUMBER_WIDTH - 1);
    vec_each (error, &group->errors) {
        line_pad(out, out->width + 1);
        add_error(out, error->error);
    }
    line_cut(out, width);
}

const struct list_class span_name_list = {count_names, format_name, head_names};

/* The summary */

static void add_figure(struct line *out, const char *label, uint64_t length)
{
    line_printf(out, ROLE_DIM, "  %s ", label);
    line_add_duration(out, ROLE_NORMAL, length, 0);
}

static void format_figures(const struct span_sheet *sheet, int width, struct line *out)
{
    enum { FIGURES_WIDTH = 58, SHORTEST_NAME = 12 };
    struct call_range all = sheet->open->all;
    line_add_function_name(out, ROLE_STRONG,
                           profile_string(sheet->scene->profile, sheet->open->name),
                           MAX(width - FIGURES_WIDTH, SHORTEST_NAME));
    line_pad(out, out->width + 2);
    add_count(out, ROLE_NORMAL, all.count, 0);
    line_add(out, ROLE_NORMAL, all.count == 1 ? " call" : " calls");
    add_figure(out, "median", calls_percentile(all, 50));
    add_figure(out, "p99", calls_percentile(all, 99));
    add_figure(out, "longest", calls_percentile(all, 100));
}

void span_format_summary(const struct span_sheet *sheet, int row, int width, struct line *out)
{
    struct call_range all = sheet->open->all;
    if (row == 0) {
        line_pad(out, 1);
        format_figures(sheet, width, out);
    } else if (row == 1) {
        uint64_t shortest = call_length(all.calls[0]), longest = calls_percentile(all, 100);
        line_add_duration(out, ROLE_DIM, shortest, NUMBER_WIDTH);
        line_pad(out, out->width + 1);
        add_histogram(out, all, shortest, longest,
                      MAX(MIN(width - 2 * NUMBER_WIDTH - 2, WIDEST_HISTOGRAM), 1));
        line_pad(out, out->width + 1);
        line_add_duration(out, ROLE_DIM, longest, 0);
    } else {
        vec_each (error, &sheet->open->errors) {
            line_add(out, ROLE_DIM, out->width ? ", " : " failed: ");
            add_count(out, ROLE_NORMAL, error->count, 0);
            line_pad(out, out->width + 1);
            add_error(out, error->error);
        }
    }
}

/* Slow beside typical */

static bool has_slow_calls(const struct span_sheet *sheet)
{
    return sheet->contrast.calls[CALLS_SLOW].count;
}

void span_append_contrast_title(const struct span_sheet *sheet, struct text *out)
{
    const struct call_range *calls = sheet->contrast.calls;
    if (has_slow_calls(sheet)) {
        text_append(out, "Slow (");
        text_append_count(out, calls[CALLS_SLOW].count);
        text_append(out, calls[CALLS_SLOW].count == 1 ? " call of " : " calls from ");
        duration_format(call_length(calls[CALLS_SLOW].calls[0]), out);
        text_append(out, ") beside ");
    }
    text_append(out, has_slow_calls(sheet) ? "typical (" : "Typical (");
    text_append_count(out, calls[CALLS_TYPICAL].count);
    text_append(out, "), per call");
}

static size_t count_contrasts(void *sheet)
{
    return ((struct span_sheet *)sheet)->contrast.rows.count;
}

static int state_column(int width)
{
    enum { STATE_WIDTH = 26, LATEST = 90 };
    return MIN(width - STATE_WIDTH, LATEST);
}

static void head_contrasts(void *context, int width, struct line *out)
{
    if (has_slow_calls(context))
        line_add_heading(out, "Slow", NUMBER_WIDTH);
    line_add_heading(out, "Typical", NUMBER_WIDTH + 1);
    line_pad(out, out->width + BAR_WIDTH + 2);
    line_add_heading(out, "Symbol", 0);
    line_pad(out, MAX(state_column(width), out->width + 1));
    line_add_heading(out, "State", 0);
}

static void format_contrast(void *context, size_t index, int width, struct line *out)
{
    const struct span_sheet *sheet = context;
    const struct contrast_row *row = &sheet->contrast.rows.items[index];
    enum call_kind kind = has_slow_calls(sheet) ? CALLS_SLOW : CALLS_TYPICAL;
    uint64_t in[WAIT_STATES] = {0};
    in[row->state] = 1;
    if (kind == CALLS_SLOW)
        line_add_duration(out, ROLE_STRONG, row->per_call[CALLS_SLOW], NUMBER_WIDTH);
    line_add_duration(out, ROLE_NORMAL, row->per_call[CALLS_TYPICAL], NUMBER_WIDTH + 1);
    line_pad(out, out->width + 1);
    line_add_state_bar(out, in, share_of(row->per_call[kind], sheet->contrast.per_call[kind]),
                       BAR_WIDTH);
    line_pad(out, out->width + 1);
    line_add_function(out, sheet->scene->profile, row->function,
                      width == LIST_PRINT_WIDTH ? width : state_column(width) - out->width - 2);
    line_pad(out, MAX(state_column(width), out->width + 1));
    line_add(out, ROLE_NORMAL, state_looks[row->state].word);
    if (row->call != NO_ID) {
        line_add(out, ROLE_DIM, " in ");
        line_add_function(out, sheet->scene->profile, row->call, width - out->width);
    }
}

const struct list_class span_contrast_list = {count_contrasts, format_contrast, head_contrasts};

/* The calls */

static size_t count_calls(void *context)
{
    const struct span_sheet *sheet = context;
    return sheet->open ? sheet->open->chosen.count : 0;
}

const struct span_call *span_call_at(const struct span_sheet *sheet, size_t row)
{
    return sheet->open->chosen.calls[sheet->open->chosen.count - 1 - row];
}

static void head_calls(void *context UNUSED, int width UNUSED, struct line *out)
{
    line_add_right(out, ROLE_SORTED_HEADING, "Length▼", NUMBER_WIDTH);
    line_pad(out, out->width + 1 + BAR_WIDTH);
    line_add_heading(out, "Start", START_WIDTH);
    line_pad(out, out->width + 2);
    line_add_heading(out, "Thread", 0);
}

static void format_call(void *context, size_t row, int width UNUSED, struct line *out)
{
    const struct span_sheet *sheet = context;
    const struct profile *profile = sheet->scene->profile;
    const struct span_call *call = span_call_at(sheet, row);
    const struct life *life = &profile_waits(profile, 0)->lives.items[call->life];
    uint64_t in[WAIT_STATES];
    struct text start = {0};
    call_states(life, call, in);
    line_add_duration(out, ROLE_NORMAL, call_length(call), NUMBER_WIDTH);
    line_pad(out, out->width + 1);
    line_add_state_bar(out, in, share_of(call_length(call), call_length(span_call_at(sheet, 0))),
                       BAR_WIDTH);
    text_append_moment(&start, profile, call->start, MICROSECOND);
    line_add_right(out, ROLE_NORMAL, text_string(&start), START_WIDTH);
    int end = out->width + THREAD_WIDTH;
    line_printf(out, ROLE_NORMAL, "  %s %d ", profile_string(profile, life->comm), life->tid);
    line_pad(out, end);
    if (call->error)
        add_error(out, call->error);
    if (!call->returned)
        line_add(out, ROLE_DIM, "did not return");
    text_deinit(&start);
}

const struct list_class span_call_list = {count_calls, format_call, head_calls};
