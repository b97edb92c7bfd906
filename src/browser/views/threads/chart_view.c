/* The Chart view: one thread's stacks in time order, or those of the critical path. */
#include "browser/kit/format.h"
#include "browser/views/threads/chart_picture.h"
#include "browser/views/threads/time_axis.h"

enum { WHEEL_ROWS = 3 };

struct chart_answer {
    struct chart_view *view;
    int width;
    bool is_shown;
    struct chart_picture picture;
};

/* The cursor is a depth and the axis's focus, so that it keeps its place in a zoom. */
struct chart_view {
    struct axis_view axis;
    struct chart_answer *answer;
    uint32_t depth, top;
    struct rect area;
    int32_t
        last_tid; /* of the last answer: the cursor starts anew where the next has nothing of it */
    struct interval last_axis;
};

static struct chart_view *own(struct view *view)
{
    return (struct chart_view *)view;
}

static const struct flame_chart *chart_of(const struct chart_view *view)
{
    return &view->answer->picture.chart;
}

static int distance_to(const struct chart_box *box, int x)
{
    return MAX(MAX(box->x - x, x - (box->x + box->width - 1)), 0);
}

static int cursor_column(const struct chart_view *view)
{
    return column_at(chart_of(view)->columns, view->axis.focus);
}

/* The nearest, where the cursor's column is empty. NULL if all are. */
static const struct chart_box *cursor_box(const struct chart_view *view)
{
    if (!view->answer || !chart_of(view)->boxes.count)
        return NULL;
    const struct chart_box *nearest = chart_of(view)->boxes.items;
    int x = cursor_column(view);
    vec_each (box, &chart_of(view)->boxes)
        if (!box->depth && distance_to(box, x) < distance_to(nearest, x))
            nearest = box;
    return chart_box_at(chart_of(view), view->depth,
                        MIN(MAX(x, nearest->x), nearest->x + nearest->width - 1));
}

static void select_cursor(struct chart_view *view)
{
    const struct chart_box *box = cursor_box(view);
    if (!box || !view_is_on_screen(&view->axis.view))
        return;
    if (box->function == NO_ID && box->depth)
        box = chart_box_at(chart_of(view), box->depth - 1, box->x);
    browser_select(view->axis.view.browser, box->function);
    view->axis.view.browser->selected.context = box->context;
}

static void put_cursor(struct chart_view *view, const struct chart_box *box)
{
    struct interval when = chart_box_interval(chart_of(view), box);
    view->depth = box->depth;
    if (view->axis.focus < when.start || view->axis.focus >= when.end)
        view->axis.focus = when.start + (when.end - when.start) / 2;
    select_cursor(view);
}

/* The deepest box that takes a third of the time: below the frames that all stacks start with. */
static void start_cursor(struct chart_view *view)
{
    const struct chart_box *best = NULL;
    const struct profile *profile = view->answer->picture.scene->profile;
    vec_each (box, &chart_of(view)->boxes) {
        bool is_kernel = box->function != NO_ID &&
                         function_role(profile_function(profile, box->function)) == ROLE_KERNEL;
        if (!best || (box->depth == best->depth
                          ? box->width > best->width
                          : !is_kernel && box->width * 3 > chart_of(view)->columns.count))
            best = box;
    }
    view->axis.focus = 0;
    view->top = 0;
    if (best)
        put_cursor(view, best);
}

/* The query */

static void answer_destroy(struct chart_answer *answer)
{
    if (!answer)
        return;
    flame_chart_deinit(&answer->picture.chart);
    function_search_deinit(&answer->picture.search);
    scene_release(answer->picture.scene);
    free(answer);
}

static void run_query(void *data, struct job *job)
{
    struct chart_answer *answer = data;
    const struct scene *scene = answer->picture.scene;
    job_begin_stage(job, "Drawing", 0);
    flame_chart_init(&answer->picture.chart, scene->selection, scene->series, answer->width, job);
}

static void finish_query(void *data)
{
    struct chart_answer *answer = data;
    struct chart_view *view = answer->view;
    const struct flame_chart *chart = &answer->picture.chart;
    struct interval axis = chart->columns.axis, old = view->last_axis;
    bool is_other = view->last_tid != chart->tid || old.end <= axis.start || axis.end <= old.start;
    view->last_tid = chart->tid;
    view->last_axis = chart->boxes.count ? axis : (struct interval){0};
    answer_destroy(view->answer);
    view->answer = answer;
    answer->is_shown = true;
    view->axis.bounds = chart->bounds;
    free(view->axis.tid);
    view->axis.tid = chart->is_of_path || chart->tid < 0 ? NULL : xasprintf("%d", chart->tid);
    view->axis.focus = MIN(MAX(view->axis.focus, axis.start), axis.end - 1);
    if (is_other)
        start_cursor(view);
    select_cursor(view);
}

static void destroy_query(void *answer)
{
    if (!((struct chart_answer *)answer)->is_shown)
        answer_destroy(answer);
}

static void refresh(struct view *base)
{
    static const struct task_class class = {run_query, finish_query, destroy_query};
    struct browser *browser = base->browser;
    struct chart_answer *answer = NEW(struct chart_answer, 1);
    *answer = (struct chart_answer){own(base), MAX(browser->loop.grid.width, 1),
                                    .picture.scene = scene_hold(browser->scene)};
    function_search_init(&answer->picture.search, browser->profile, browser_search(browser));
    view_query(base, &class, answer);
}

/* Drawing */

/* Half of the rows stay below the cursor, to show what it calls. */
static void scroll_to(struct chart_view *view, uint32_t depth, uint32_t rows)
{
    uint32_t end = vec_last(&chart_of(view)->boxes)->depth + 1;
    uint32_t wanted_end = MIN(depth + 1 + rows / 2, end);
    view->top = MIN(MIN(view->top, depth), end - MIN(end, rows));
    view->top = MAX(view->top, wanted_end - MIN(wanted_end, rows));
}

static void draw(struct view *base, struct canvas canvas)
{
    struct chart_view *view = own(base);
    if (!view->answer)
        return;
    struct chart_picture *picture = &view->answer->picture;
    const struct chart_box *cursor = cursor_box(view);
    if (view->answer->width != MAX(base->browser->loop.grid.width, 1) && !view_is_waiting(base))
        refresh(base);
    if (!cursor) {
        draw_emptiness(base->browser, picture->scene, canvas);
        return;
    }
    bool has_room = canvas.height > CHART_HEAD_ROWS + CHART_STATUS_ROWS;
    struct line line = {0};
    draw_lack_of_stacks(picture->scene, &canvas);
    chart_draw_status(picture, cursor,
                      canvas_take_bottom(&canvas, has_room ? CHART_STATUS_ROWS : 0));
    for (int row = 0; has_room && row < CHART_HEAD_ROWS; row++, line_clear(&line)) {
        chart_format_head(picture, row, &line);
        canvas_line(canvas_take_top(&canvas, 1), 0, 0, &line);
    }
    view->area = canvas_rect(canvas);
    scroll_to(view, cursor->depth, (uint32_t)MAX(canvas.height, 1));
    vec_each (box, &picture->chart.boxes) {
        if (box->depth < view->top || box->depth - view->top >= (uint32_t)canvas.height)
            continue;
        chart_format_box(picture, box, cursor, &line);
        if (box == vec_last(&picture->chart.boxes) || box[1].depth != box->depth) {
            canvas_line(canvas, 0, (int)(box->depth - view->top), &line);
            line_clear(&line);
        }
    }
    line_deinit(&line);
}

static void print(struct view *base, FILE *stream, struct job *job)
{
    if (!own(base)->answer)
        return;
    struct chart_picture *picture = &own(base)->answer->picture;
    struct line line = {0};
    for (int row = 0; row < CHART_HEAD_ROWS; row++, line_clear(&line)) {
        chart_format_head(picture, row, &line);
        line_print(&line, stream);
    }
    vec_each (box, &picture->chart.boxes) {
        if (job_cancelled(job))
            break;
        chart_format_box(picture, box, NULL, &line);
        if (box == vec_last(&picture->chart.boxes) || box[1].depth != box->depth) {
            line_print(&line, stream);
            line_clear(&line);
        }
    }
    line_deinit(&line);
}

/* Input */

static void move_sideways(struct chart_view *view, const struct chart_box *box, int direction)
{
    const struct chart_box *first = chart_of(view)->boxes.items,
                           *last = vec_last(&chart_of(view)->boxes);
    if (box != (direction < 0 ? first : last) && box[direction].depth == box->depth)
        put_cursor(view, box + direction);
    else
        axis_pan(&view->axis, direction);
}

/* To the widest box below. */
static void move_down(struct chart_view *view, const struct chart_box *from, int steps)
{
    const struct chart_box *at = from;
    vec_each (box, &chart_of(view)->boxes) {
        if (box->depth > at->depth && at != from) {
            from = at;
            steps--;
        }
        if (steps > 0 && box->depth == from->depth + 1 && !distance_to(from, box->x) &&
            (at == from || box->width > at->width))
            at = box;
    }
    put_cursor(view, at);
}

static void move_up(struct chart_view *view, const struct chart_box *box, int steps)
{
    put_cursor(view,
               chart_box_at(chart_of(view), box->depth - MIN(box->depth, (uint32_t)steps), box->x));
}

static bool move(struct view *base, enum movement movement)
{
    struct chart_view *view = own(base);
    const struct chart_box *box = cursor_box(view);
    int steps = movement == MOVE_FIRST || movement == MOVE_LAST ? INT_MAX
                : movement == MOVE_UP || movement == MOVE_DOWN  ? 1
                                                                : view->area.height;
    if (!box)
        return true;
    if (movement == MOVE_LEFT || movement == MOVE_RIGHT)
        move_sideways(view, box, movement == MOVE_LEFT ? -1 : 1);
    else if (movement == MOVE_UP || movement == MOVE_PAGE_UP || movement == MOVE_FIRST)
        move_up(view, box, steps);
    else
        move_down(view, box, steps);
    return true;
}

/* A box's edges are known only to a column, so one more is kept on each side. */
static void zoom_to_box(struct view *base, int value UNUSED)
{
    struct chart_view *view = own(base);
    const struct chart_box *box = cursor_box(view);
    if (!box)
        return;
    struct columns columns = chart_of(view)->columns;
    put_cursor(view, box);
    axis_show(&view->axis, (struct interval){
                               column_start(columns, MAX(box->x - 1, 0)),
                               column_start(columns, MIN(box->x + box->width + 1, columns.count))});
}

static bool mouse(struct view *base, struct mouse event)
{
    struct chart_view *view = own(base);
    const struct chart_box *cursor = cursor_box(view);
    if (cursor && event.action == MOUSE_WHEEL_UP)
        move_up(view, cursor, WHEEL_ROWS);
    if (cursor && event.action == MOUSE_WHEEL_DOWN)
        move_down(view, cursor, WHEEL_ROWS);
    if (!cursor || event.action != MOUSE_PRESS || !rect_holds(view->area, event.x, event.y))
        return true;
    const struct chart_box *box =
        chart_box_at(chart_of(view), view->top + event.y - view->area.y, event.x - view->area.x);
    if (box == cursor)
        zoom_to_box(base, 0);
    else if (box)
        put_cursor(view, box);
    return true;
}

static const struct action rows[] = {
    {"zoom", "give the box's time the whole width", zoom_to_box, .hint = "this box",
     .hint_rank = -1},
    {0},
};

static const struct action_table chart_actions = {"chart", "Chart", rows};

static bool exists(const struct browser *browser)
{
    return profile_has_chronicle(browser->profile);
}

static struct view *create(struct browser *browser UNUSED)
{
    return &NEW(struct chart_view, 1)->axis.view;
}

static void migrate(struct view *base, struct succession *succession UNUSED)
{
    answer_destroy(own(base)->answer);
    own(base)->answer = NULL;
}

static void destroy(struct view *base)
{
    answer_destroy(own(base)->answer);
    free(own(base)->axis.tid);
    free(base);
}

const struct view_class chart_view = {
    .name = "chart",
    .title = "Chart",
    .actions = {&chart_actions, &axis_actions},
    .function_keys = FUNCTION_KEYS_LAST,
    .exists = exists,
    VIEW_METHODS(create, destroy, refresh, migrate, draw),
    .move = move,
    .mouse = mouse,
    .print = print,
};
