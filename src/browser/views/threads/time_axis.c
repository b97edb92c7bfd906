#include "browser/views/threads/time_axis.h"

#include "browser/kit/moments.h"
#include "model/filter/filtered_times.h"

enum { SHORTEST_AXIS = 1000, LEAST_TICK_GAP = 9 };

/* By the question, since keys may come faster than answers. */
static struct interval asked_axis(const struct axis_view *view)
{
    const struct browser *browser = view->view.browser;
    struct time_range kept = filtered_times(&browser->question.filters, browser->profile);
    struct interval axis = {MAX(kept.first, view->bounds.start), MIN(kept.last, view->bounds.end)};
    return axis.start < axis.end ? axis : view->bounds;
}

bool axis_show(struct axis_view *view, struct interval wanted)
{
    struct interval bounds = view->bounds, axis = asked_axis(view);
    uint64_t length = MIN(MAX(wanted.end - wanted.start, SHORTEST_AXIS), bounds.end - bounds.start);
    uint64_t start = MIN(MAX(wanted.start, bounds.start), bounds.end - length);
    if (start == axis.start && start + length == axis.end)
        return false;
    char *range = length == bounds.end - bounds.start
                      ? NULL
                      : time_filter_around(view->view.browser->profile,
                                           (struct interval){start, start + length});
    browser_leap(view->view.browser,
                 &(struct leap){.dropped = FILTER_BIT(TIME),
                                .added = {{FILTER_TID, view->tid}, {FILTER_TIME, range}},
                                .adjusts = true});
    free(range);
    return true;
}

bool axis_pan(struct axis_view *view, int direction)
{
    struct interval axis = asked_axis(view);
    uint64_t length = axis.end - axis.start;
    uint64_t start =
        direction < 0 ? axis.start - MIN(axis.start, length / 2) : axis.start + length / 2;
    return axis_show(view, (struct interval){start, start + length});
}

static void pan(struct view *view, int direction)
{
    if (!axis_pan((struct axis_view *)view, direction))
        browser_say(view->browser, "Nothing lies %s", direction < 0 ? "earlier" : "later");
}

static void zoom(struct view *base, int is_in)
{
    struct axis_view *view = (struct axis_view *)base;
    struct interval axis = asked_axis(view);
    uint64_t length = axis.end - axis.start;
    uint64_t before =
        view->focus >= axis.start && view->focus < axis.end ? view->focus - axis.start : length / 2;
    uint64_t start = is_in ? axis.start + before / 2 : axis.start - MIN(axis.start, before);
    if (!axis_show(view, (struct interval){start, start + (is_in ? length / 2 : length * 2)}))
        browser_say(base->browser,
                    is_in ? "This is as near as it gets" : "This is all of the time");
}

static bool axis_is_zoomed(struct view *view)
{
    struct interval axis = asked_axis((struct axis_view *)view);
    return memcmp(&axis, &((struct axis_view *)view)->bounds, sizeof axis) != 0;
}

static const struct action rows[] = {
    {"zoom-in", "show half as much time", zoom, true, .hint = "", .hint_rank = -1},
    {"zoom-out", "show twice as much time", zoom, false, .hint = "zoom", .hint_rank = -1},
    {"pan-earlier", "move half a screen back in time", pan, -1, .hint = "", .hint_rank = -1,
     .is_useful = axis_is_zoomed},
    {"pan-later", "move half a screen on in time", pan, 1, .hint = "pan", .hint_rank = -1,
     .is_useful = axis_is_zoomed},
    {0},
};

const struct action_table axis_actions = {"axis", "Along the time axis", rows};

/* One, two or five times a power of ten. */
static uint64_t round_step(uint64_t least)
{
    uint64_t power = 1;
    while (power * 5 < least && power < UINT64_MAX / 100)
        power *= 10;
    return power >= least ? power : power * 2 >= least ? power * 2 : power * 5;
}

void line_add_axis(struct line *line, const struct profile *profile, struct columns columns)
{
    uint64_t length = columns.axis.end - columns.axis.start;
    uint64_t step = round_step(length / (uint64_t)MAX(columns.count / LEAST_TICK_GAP, 1));
    uint64_t first = (step - (columns.axis.start - profile->first_time) % step) % step;
    int left = line->width;
    struct text label = {0};
    for (uint64_t at = first; at < length; at += MIN(step, length - at)) {
        int x = column_at(columns, columns.axis.start + at);
        text_clear(&label);
        text_append_moment(&label, profile, columns.axis.start + at, step);
        if (left + x < line->width || x + 1 + (int)label.length > columns.count)
            continue;
        line_pad(line, left + x);
        line_printf(line, ROLE_DIM, "▏%s", text_string(&label));
    }
    line_pad(line, left + columns.count);
    text_deinit(&label);
}
