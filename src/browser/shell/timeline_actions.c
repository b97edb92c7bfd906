#include "browser/shell/timeline_actions.h"

#include "browser/shell/explorer.h"
#include "browser/shell/filtering.h"

#include <math.h>

enum { FIRST_WINDOWS = 10, FINEST_STEPS = 200 };

static struct timeline *timeline_of(struct view *view)
{
    return explorer_of(view->browser)->timeline;
}

static uint64_t span_of(const struct timeline *timeline)
{
    return profile_span(timeline->explorer->browser.profile);
}

bool timeline_exists(struct view *view)
{
    return profile_span(view->browser->profile) && !view->browser->question.is_diff;
}

void timeline_open(struct view *view, int value UNUSED)
{
    if (!timeline_exists(view)) {
        browser_say(view->browser,
                    view->browser->question.is_diff ? "Two recordings have no common timeline"
                    : view->browser->profile->inputs[0]->imported_from
                        ? "These samples have no times, since their format holds none"
                        : "These samples have no times; record with perf record -T COMMAND");
        return;
    }
    timeline_of(view)->is_open = true;
    timeline_of(view)->has_step = false;
    timeline_prepare(timeline_of(view));
}

/* VALUE is as for --time, and valid; NULL is all of the time. */
static void set_filter(struct timeline *timeline, const char *value)
{
    struct explorer *explorer = timeline->explorer;
    struct error error;
    if (!value && !filters_have(&explorer->browser.question.filters, FILTER_TIME))
        return;
    if (!timeline->has_step)
        explorer_remember_question(explorer);
    timeline->has_step = true;
    filters_remove_kind(&explorer->browser.question.filters, FILTER_TIME);
    if (value)
        filters_push(&explorer->browser.question.filters, FILTER_TIME, value, &error);
    explorer_refocus(explorer);
}

/* The ends are rounded to a power of ten well below the range's length, to be read and typed. */
static void set_window(struct timeline *timeline, double start, double end)
{
    double span = (double)span_of(timeline);
    double length = fmin(fmax(end - start, 1), span);
    start = fmax(fmin(start, span - length), 0);
    if (length >= span) {
        set_filter(timeline, NULL);
        return;
    }
    double unit = pow(10, floor(log10(fmax(fmin(span / FINEST_STEPS, length / 8), 1))));
    double last = start + length >= span ? ceil(span / unit) : round((start + length) / unit);
    struct text value = {0};
    time_range_format(
        (struct time_range){(uint64_t)(round(start / unit) * unit), (uint64_t)(last * unit)},
        &value);
    set_filter(timeline, text_string(&value));
    text_deinit(&value);
}

static void set_columns(struct timeline *timeline, int first, int end, int count)
{
    double width = (double)span_of(timeline) / count;
    set_window(timeline, first * width, end * width);
}

static void slide(struct view *view, int direction)
{
    struct timeline *timeline = timeline_of(view);
    struct time_window window;
    if (!timeline_window(timeline, &window)) {
        int first = direction > 0 ? 0 : FIRST_WINDOWS - 1;
        set_columns(timeline, first, first + 1, FIRST_WINDOWS);
        return;
    }
    double step = direction * (double)(window.end - window.start) / 4;
    set_window(timeline, (double)window.start + step, (double)window.end + step);
}

static void resize(struct view *view, int direction)
{
    struct time_window window;
    timeline_window(timeline_of(view), &window);
    double length = (double)(window.end - window.start);
    set_window(timeline_of(view), (double)window.start,
               (double)window.start + length * (direction > 0 ? 1.25 : 0.8));
}

static void go_to_peak(struct view *view, int of_function)
{
    struct timeline *timeline = timeline_of(view);
    const struct activity *activity = &timeline->activity;
    int first;
    int end;
    if (activity->request.lanes == LANES_NONE) {
        browser_say(view->browser, "The lanes are not ready yet");
        return;
    }
    activity_peak(of_function ? activity->of_function : activity->all, activity->request.bin_count,
                  &first, &end);
    set_columns(timeline, first, end, activity->request.bin_count);
}

static void take_whole(struct view *view, int value UNUSED)
{
    set_filter(timeline_of(view), NULL);
}

static bool accept_time(void *view, const char *text, struct error *error)
{
    struct filters trial = {0};
    bool is_valid = !*text || filters_push(&trial, FILTER_TIME, text, error);
    filters_deinit(&trial);
    if (is_valid)
        set_filter(timeline_of(view), *text ? text : NULL);
    return is_valid;
}

void timeline_ask_range(struct view *view, int value UNUSED)
{
    timeline_of(view)->has_step &= timeline_of(view)->is_open;
    browser_prompt(view->browser, &(struct prompt_request){.label = "Time: ",
                                                           .placeholder = "1.2s,1.8s or 35%-55%",
                                                           .accept = accept_time,
                                                           .context = view});
}

static bool has_cpus(struct view *view)
{
    return view->browser->profile->samples.cpu;
}

static void switch_lanes(struct view *view, int value UNUSED)
{
    struct timeline *timeline = timeline_of(view);
    if (has_cpus(view))
        timeline->lanes = timeline->lanes == LANES_CPUS ? LANES_THREADS : LANES_CPUS;
    else
        browser_say(view->browser, "These samples name no CPU; record with --sample-cpu");
}

static bool has_more_lanes(struct view *view)
{
    return timeline_of(view)->activity.lanes.count > timeline_of(view)->shown_lanes;
}

static void scroll_lanes(struct view *view, int direction)
{
    struct timeline *timeline = timeline_of(view);
    if (direction > 0)
        timeline->first_lane += timeline->shown_lanes;
    else
        timeline->first_lane -= MIN(timeline->first_lane, timeline->shown_lanes);
}

static void close_timeline(struct view *view, int keep_range)
{
    struct timeline *timeline = timeline_of(view);
    struct explorer *explorer = timeline->explorer;
    if (!keep_range && timeline->has_step && explorer->steps.count)
        explorer_undo_step(explorer);
    timeline->is_open = timeline->has_step = false;
}

bool timeline_take_mouse(struct timeline *timeline, struct mouse mouse)
{
    struct rect area = timeline->area;
    bool is_inside = rect_holds(area, mouse.x, mouse.y);
    int column = MAX(MIN(mouse.x - area.x, area.width - 1), 0);
    if (mouse.action == MOUSE_WHEEL_UP || mouse.action == MOUSE_WHEEL_DOWN) {
        if (is_inside)
            scroll_lanes(timeline->explorer->browser.view, mouse.action == MOUSE_WHEEL_UP ? -1 : 1);
        return is_inside;
    }
    if (mouse.action == MOUSE_PRESS) {
        timeline->is_dragging = is_inside;
        timeline->drag_start = column;
        timeline->has_step &= timeline->is_open;
        return is_inside;
    }
    if (!timeline->is_dragging || !area.width)
        return false;
    timeline->is_dragging = mouse.action == MOUSE_DRAG;
    if (mouse.action == MOUSE_DRAG || column != timeline->drag_start)
        set_columns(timeline, MIN(column, timeline->drag_start),
                    MAX(column, timeline->drag_start) + 1, area.width);
    else if (!timeline->is_open)
        timeline_open(timeline->explorer->browser.view, 0);
    return true;
}

static const struct action rows[] = {
    {"earlier", "move the range to earlier", slide, -1, .hint = ""},
    {"later", "move the range to later", slide, 1, .hint = "move"},
    {"narrow", "make the range shorter", resize, -1, .hint = ""},
    {"widen", "make the range longer", resize, 1, .hint = "size"},
    {"busiest", "choose the busiest stretch", go_to_peak, false, .hint = "busiest"},
    {"function", "choose when the selected function ran most", go_to_peak, true,
     .hint = "its peak"},
    {"type", "type the range, as for --time", timeline_ask_range, .hint = "type", .hint_rank = 2},
    {"whole", "choose all of the time", take_whole, .hint = "all", .hint_rank = 1},
    {"lanes", "a lane for each thread, or each CPU", switch_lanes, .hint = "CPUs", .hint_rank = 1,
     .is_useful = has_cpus},
    {"previous-lanes", "show the lanes above", scroll_lanes, .value = -1},
    {"next-lanes", "show the lanes below", scroll_lanes, 1, .hint = "lanes", .hint_rank = 2,
     .is_useful = has_more_lanes},
    {"keep", "close the timeline and keep the range", close_timeline, true, .hint = "keep",
     .hint_rank = -1},
    {"abandon", "close the timeline and undo the range", close_timeline, false, .hint = "cancel",
     .hint_rank = -1},
    {0},
};

const struct action_table timeline_actions = {"timeline", "In the open timeline", rows};
