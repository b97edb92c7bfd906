#include "browser/views/threads/chart_picture.h"

#include "browser/kit/flame_colors.h"
#include "browser/kit/format.h"
#include "browser/kit/moments.h"
#include "browser/kit/states.h"
#include "browser/views/threads/time_axis.h"

#include <inttypes.h>

struct interval chart_box_interval(const struct flame_chart *chart, const struct chart_box *box)
{
    return (struct interval){column_start(chart->columns, box->x),
                             column_start(chart->columns, box->x + box->width)};
}

void chart_format_head(const struct chart_picture *picture, int row, struct line *out)
{
    struct columns columns = picture->chart.columns;
    if (!row)
        line_add_axis(out, picture->scene->profile, columns);
    for (int x = 0; row && x < columns.count; x++)
        line_add_lane_cell(out, picture->chart.time_in[x], column_overlap(columns, x, columns.axis),
                           false);
}

static void append_name(const struct profile *profile, const struct chart_box *box,
                        struct text *out)
{
    const struct context *context = &profile->contexts[box->context];
    if (!box->depth)
        text_printf(out, "%s %d", profile_string(profile, context->comm), context->tid);
    else if (box->function == NO_ID)
        text_append(out, state_looks[box->state].word);
    else if (!function_name(profile_function(profile, box->function)))
        text_printf(out, "%#" PRIx64, profile_function(profile, box->function)->offset);
    else
        text_append_function(out, profile_function(profile, box->function));
}

static enum role role_of(struct chart_picture *picture, const struct chart_box *box,
                         const struct chart_box *cursor)
{
    if (box == cursor)
        return ROLE_SELECTED;
    if (box->function == NO_ID)
        return ROLE_FLAME_PLAIN;
    if (*picture->search.pattern.text)
        return function_search_matches(&picture->search, box->function) ? ROLE_MATCH
                                                                        : ROLE_FLAME_PLAIN;
    if (cursor && box->function == cursor->function)
        return ROLE_FLAME_MARKED;
    return box->state == STATE_RUNNING ? flame_role(picture->scene->profile, box->function)
                                       : ROLE_FLAME_PLAIN;
}

void chart_format_box(struct chart_picture *picture, const struct chart_box *box,
                      const struct chart_box *cursor, struct line *out)
{
    const struct state_look *look = &state_looks[box->state];
    enum role role = role_of(picture, box, cursor);
    bool is_wait = box->state != STATE_RUNNING, has_name = box->width > 3;
    int end = box->x + box->width;
    struct text name = {0};
    append_name(picture->scene->profile, box, &name);
    line_pad(out, box->x);
    if (!is_wait || has_name || box == cursor)
        line_add(out, role, "▏");
    if (has_name)
        line_add_function_name(out, role, text_string(&name), end - out->width - is_wait);
    line_repeat(out, is_wait ? look->role : role, is_wait ? look->shade : " ", end - out->width);
    text_deinit(&name);
}

static void add_waker(const struct profile *profile, const struct chart_box *box, int width,
                      struct line *out)
{
    const struct wait_cause *cause = context_cause(profile, &profile->contexts[box->context]);
    if (box->state == STATE_RUNNING || !cause || cause->waker == NO_ID)
        return;
    const struct bucket *waker = &profile->buckets[cause->waker];
    line_add(out, ROLE_DIM, "  woken by ");
    line_add_function(out, profile, profile_frame(profile, waker->frame)->function,
                      width - out->width);
    line_printf(out, ROLE_DIM, " in %s",
                profile_string(profile, profile->contexts[waker->context].comm));
}

void chart_draw_status(const struct chart_picture *picture, const struct chart_box *box,
                       struct canvas canvas)
{
    const struct profile *profile = picture->scene->profile;
    struct interval when = chart_box_interval(&picture->chart, box);
    uint64_t column = (when.end - when.start) / (uint64_t)box->width;
    struct line line = {0};
    struct text text = {0};
    append_name(profile, box, &text);
    line_add_function_name(&line, ROLE_STRONG, text_string(&text), canvas.width - 2);
    if (box->function != NO_ID)
        line_printf(&line, ROLE_OBJECT, "  %s",
                    profile_string(profile, profile_function(profile, box->function)->object_name));
    add_waker(profile, box, canvas.width - 2, &line);
    canvas_line(canvas, 1, 0, &line);

    line_clear(&line);
    text_clear(&text);
    text_append_moment(&text, profile, when.start, column);
    text_append(&text, " to ");
    text_append_moment(&text, profile, when.end, column);
    line_printf(&line, ROLE_NORMAL, "%s  ", text_string(&text));
    if (picture->chart.has_states || picture->scene->cpu_time.busy)
        line_add_duration(&line, ROLE_STRONG, time_in_all_states(box->in), 0);
    line_add(&line, ROLE_NORMAL, "  ");
    if (picture->chart.has_states)
        line_add_state_shares(&line, box->in);
    canvas_line(canvas, 1, 1, &line);
    text_deinit(&text);
    line_deinit(&line);
}
