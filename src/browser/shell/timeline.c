#include "browser/shell/timeline.h"

#include "browser/shell/explorer.h"
#include "browser/shell/filtering.h"
#include "browser/shell/timeline_actions.h"
#include "model/filter/filtered_times.h"

#include <math.h>

enum { CLOSED_LABEL = 4, OPEN_LABEL = 18, END_LABEL = 9, LEAST_ROWS = 8, PRINTED_WIDTH = 120 };

/* The timeline shows all of the time, so its filters are the scene's without those of time. */
struct activity_query {
    struct timeline *timeline;
    struct scene *scene;
    struct filters filters;
    struct selection_request selection;
    struct series series;
    struct activity_request request;
    struct activity activity;
    unsigned holders;
};

static void query_release(void *data)
{
    struct activity_query *query = data;
    if (!query || --query->holders)
        return;
    filters_deinit(&query->filters);
    free(query);
}

static void run_query(void *data, struct job *job)
{
    struct activity_query *query = data;
    const struct selection *selection = query->scene->selection;
    struct selection *timeless = NULL;
    if (filters_have(&selection->filters, FILTER_TIME))
        selection = timeless = selection_create(query->scene->profile, &query->selection, job);
    if (selection)
        activity_init(&query->activity, selection, query->series, &query->request, job);
    if (timeless)
        selection_destroy(timeless);
}

static void finish_query(void *data)
{
    struct activity_query *query = data;
    struct activity old = query->timeline->activity;
    query->timeline->activity = query->activity;
    query->activity = old;
}

static void destroy_query(void *data)
{
    struct activity_query *query = data;
    activity_deinit(&query->activity);
    scene_release(query->scene);
    query_release(query);
}

static bool asks_the_same(const struct activity_query *a, const struct activity_query *b)
{
    return filters_equal(&a->filters, &b->filters) && a->series.event == b->series.event &&
           a->selection.inlines == b->selection.inlines &&
           a->request.bin_count == b->request.bin_count && a->request.lanes == b->request.lanes &&
           a->request.function == b->request.function;
}

static void ask(struct timeline *timeline, int bin_count)
{
    static const struct task_class class = {run_query, finish_query, destroy_query};
    struct explorer *explorer = timeline->explorer;
    struct scene *scene = explorer->browser.scene;
    struct activity_query *query = NEW(struct activity_query, 1);
    *query = (struct activity_query){
        .timeline = timeline,
        .filters = filters_copy(&scene->selection->filters),
        .selection = explorer_selection_request(explorer, &query->filters),
        .series = scene->series,
        .request = {bin_count, timeline->is_open ? timeline->lanes : LANES_NONE,
                    timeline->is_open ? explorer->browser.selected.function : NO_ID},
        .holders = 1,
    };
    query->selection.inlines = scene->selection->inlines;
    filters_remove_kind(&query->filters, FILTER_TIME);
    if (timeline->asked && asks_the_same(query, timeline->asked)) {
        query_release(query);
        return;
    }
    query_release(timeline->asked);
    timeline->asked = query;
    query->holders++;
    query->scene = scene_hold(scene);
    task_start(explorer->browser.loop.queries, timeline, &class, query);
}

struct timeline *timeline_create(struct explorer *explorer)
{
    struct timeline *timeline = NEW(struct timeline, 1);
    timeline->explorer = explorer;
    timeline->lanes = LANES_THREADS;
    return timeline;
}

void timeline_forget(struct timeline *timeline)
{
    query_release(timeline->asked);
    timeline->asked = NULL;
    activity_deinit(&timeline->activity);
}

void timeline_destroy(struct timeline *timeline)
{
    timeline_forget(timeline);
    free(timeline);
}

bool timeline_window(const struct timeline *timeline, struct time_window *window)
{
    const struct profile *profile = timeline->explorer->browser.profile;
    const struct filters *filters = &timeline->explorer->browser.question.filters;
    struct time_range kept = filtered_times(filters, profile);
    uint64_t span = profile_span(profile);
    window->start = MIN(kept.first - MIN(kept.first, profile->first_time), span - 1);
    window->end =
        MAX(MIN(kept.last - MIN(kept.last, profile->first_time), span), window->start + 1);
    return filters_have(filters, FILTER_TIME);
}

/* How the lanes are being drawn. */
struct strip {
    const struct timeline *timeline;
    int label_width, width;
    int first, end; /* the columns of the chosen range, or both 0 */
};

static uint64_t highest_of(const uint64_t *bins, int count)
{
    uint64_t highest = 0;
    for (int i = 0; i < count; i++)
        highest = MAX(highest, bins[i]);
    return highest;
}

static void add_lane(const struct strip *strip, const char *label, enum role role,
                     const uint64_t *bins, uint64_t highest, struct line *out)
{
    static const char *const heights[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇"};
    int count = strip->timeline->activity.request.bin_count;
    line_pad(out, 1);
    line_add_name(out, role == ROLE_TIMELINE ? ROLE_DIM : ROLE_STRONG, label,
                  strip->label_width - 2);
    line_pad(out, strip->label_width - 1);
    for (int x = -1; x <= strip->width; x++) {
        bool has_bin = bins && x >= 0 && x < strip->width;
        uint64_t value = has_bin ? bins[(int64_t)x * count / strip->width] : 0;
        long height = value ? MAX(lround(7 * (double)value / (double)highest), 1) : 0;
        if (strip->end && (x == strip->first - 1 || x == strip->end))
            line_add(out, ROLE_BREADCRUMB, x == strip->end ? "]" : "[");
        else
            line_add(out, x >= strip->first && x < strip->end ? ROLE_TIME_RANGE : role,
                     heights[height]);
    }
}

static struct strip strip_of(const struct timeline *timeline, int width)
{
    int label_width = timeline->is_open ? MIN(OPEN_LABEL, width / 4) : CLOSED_LABEL;
    struct strip strip = {timeline, label_width, MAX(width - label_width - END_LABEL, 1), 0, 0};
    struct time_window window;
    if (timeline_window(timeline, &window)) {
        double scale = strip.width / (double)profile_span(timeline->explorer->browser.profile);
        strip.first = MIN((int)lround((double)window.start * scale), strip.width - 1);
        strip.end = MAX((int)lround((double)window.end * scale), strip.first + 1);
    }
    return strip;
}

static size_t row_count(const struct timeline *timeline)
{
    return timeline->is_open ? 2 + timeline->shown_lanes : 1;
}

static void format_row(const struct strip *strip, size_t row, struct line *out)
{
    const struct timeline *timeline = strip->timeline;
    const struct activity *activity = &timeline->activity;
    const struct profile *profile = timeline->explorer->browser.profile;
    int count = activity->request.bin_count;
    uint64_t highest = highest_of(activity->all, count);
    struct text text = {0};
    if (row == 0) {
        add_lane(strip, timeline->is_open ? "all" : "0s", ROLE_TIMELINE, activity->all, highest,
                 out);
        duration_format(profile_span(profile) - 1, &text);
        line_add(out, ROLE_DIM, text_string(&text));
    } else if (row == 1) {
        if (activity->request.function != NO_ID && activity->all)
            function_label(profile_function(profile, activity->request.function), &text);
        add_lane(strip, text_string(&text), ROLE_HEAT_HOT, activity->of_function,
                 highest_of(activity->of_function, count), out);
    } else {
        size_t index = timeline->first_lane + row - 2;
        highest = 0;
        vec_each (lane, &activity->lanes)
            highest = MAX(highest, highest_of(lane->bins, count));
        const struct lane *lane = &activity->lanes.items[index];
        add_lane(strip, lane->label, ROLE_TIMELINE, lane->bins, highest, out);
        size_t below = activity->lanes.count + activity->lanes_left_out - index - 1;
        if (row + 1 == row_count(timeline) && below)
            line_printf(out, ROLE_DIM, "+%zu", below);
    }
    text_deinit(&text);
}

void timeline_draw(struct timeline *timeline, struct canvas *canvas)
{
    timeline->area = (struct rect){0};
    if (!timeline_exists(timeline->explorer->browser.view) ||
        (canvas->height < LEAST_ROWS && !timeline->is_open))
        return;
    struct strip strip = strip_of(timeline, canvas->width);
    ask(timeline, strip.width);
    size_t lanes = timeline->activity.lanes.count;
    timeline->shown_lanes = MIN(lanes, (size_t)canvas->height / 3);
    timeline->first_lane = MIN(timeline->first_lane, lanes - timeline->shown_lanes);
    struct canvas rows = canvas_take_top(canvas, (int)row_count(timeline));
    timeline->area = canvas_rect(canvas_part(rows, strip.label_width, 0, strip.width, rows.height));
    struct line line = {0};
    for (int y = 0; y < rows.height; y++) {
        line_clear(&line);
        format_row(&strip, y, &line);
        canvas_line(rows, 0, y, &line);
    }
    line_deinit(&line);
    if (timeline->is_open)
        canvas_rule(canvas_take_top(canvas, 1), 0, NULL);
}

void timeline_prepare(struct timeline *timeline)
{
    ask(timeline, strip_of(timeline, timeline->explorer->browser.loop.grid.width).width);
}

void timeline_print(struct timeline *timeline, FILE *stream)
{
    if (!timeline->is_open)
        return;
    timeline->first_lane = 0;
    timeline->shown_lanes = timeline->activity.lanes.count;
    struct strip strip =
        strip_of(timeline, MAX(timeline->explorer->browser.loop.grid.width, PRINTED_WIDTH));
    struct line line = {0};
    for (size_t row = 0; row < row_count(timeline); row++) {
        line_clear(&line);
        format_row(&strip, row, &line);
        line_print(&line, stream);
    }
    line_deinit(&line);
}
