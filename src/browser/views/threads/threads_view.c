/* The Threads view: the process tree in order of start, with a lane of states for each thread. */
#include "base/pattern.h"
#include "browser/kit/format.h"
#include "browser/kit/states.h"
#include "browser/views/threads/thread_rows.h"
#include "browser/views/threads/time_axis.h"

enum { LEAST_ROWS_FOR_PANE = 10, ROWS_PER_TITLE_ROW = 8 };

struct threads_answer {
    struct threads_view *view;
    struct scene *scene;
    struct thread_layout layout;
    struct thread_tree tree;
    bool is_shown;
};

struct threads_view {
    struct axis_view axis;
    struct threads_answer *answer;
    struct list list;
    char *search;
    /* The cursor's thread, when the last answer went. */
    int32_t last_tid;
    uint64_t last_start;
};

static struct threads_view *own(struct view *view)
{
    return (struct threads_view *)view;
}

static size_t count_rows(void *context)
{
    const struct threads_view *view = context;
    return view->answer ? view->answer->tree.rows.count : 0;
}

static const struct thread_row *cursor_row(struct threads_view *view)
{
    return view->list.cursor < count_rows(view) ? &view->answer->tree.rows.items[view->list.cursor]
                                                : NULL;
}

static void format_heading(void *context, int width UNUSED, struct line *out)
{
    const struct threads_answer *answer = ((struct threads_view *)context)->answer;
    thread_format_heading(&answer->tree, answer->layout, out);
}

static void format_row(void *context, size_t index, int width, struct line *out)
{
    const struct threads_answer *answer = ((struct threads_view *)context)->answer;
    const struct thread_row *row = &answer->tree.rows.items[index];
    thread_format_row(&answer->tree, row, answer->layout, out);
    if (width != LIST_PRINT_WIDTH || !row->command)
        return;
    struct text title = {0};
    thread_append_title(&answer->tree, row, &title);
    line_pad(out, answer->layout.lane_x + answer->layout.lane_width + 2);
    line_add(out, ROLE_NORMAL, text_string(&title));
    text_deinit(&title);
}

/* A zoom closes in on the cursor's thread. */
static void aim_zoom(void *context)
{
    struct threads_view *view = context;
    const struct thread_row *row = cursor_row(view);
    if (!row)
        return;
    struct interval axis = view->answer->tree.columns.axis;
    view->axis.focus = MAX(row->life->start, axis.start) / 2 + MIN(row->life->end, axis.end) / 2;
}

/* By their time on the critical path, and then by their running. */
static int compare_weights(const struct thread_row *a, const struct thread_row *b)
{
    return COMPARE(a->total.on_path, b->total.on_path) ?: COMPARE(a->total.in[STATE_RUNNING], b->total.in[STATE_RUNNING]) ?: COMPARE(b, a);
}

/* The heaviest row that is lighter than LIMIT, or else the heaviest of all. */
static size_t heaviest_row(const struct thread_tree *tree, const struct thread_row *limit)
{
    const struct thread_row *found = NULL;
    vec_each (row, &tree->rows)
        if ((!limit || compare_weights(row, limit) < 0) &&
            (!found || compare_weights(row, found) > 0))
            found = row;
    if (limit && (!found || (limit->total.on_path && !found->total.on_path)))
        return heaviest_row(tree, NULL);
    return found ? (size_t)(found - tree->rows.items) : 0;
}

/* The query */

static void answer_destroy(struct threads_answer *answer)
{
    if (!answer)
        return;
    thread_tree_deinit(&answer->tree);
    scene_release(answer->scene);
    free(answer);
}

static void drop_answer(struct view *base, struct succession *succession UNUSED)
{
    struct threads_view *view = own(base);
    const struct thread_row *row = cursor_row(view);
    if (row) {
        view->last_tid = row->life->tid;
        view->last_start = row->life->start;
    }
    answer_destroy(view->answer);
    view->answer = NULL;
}

static void run_query(void *data, struct job *job)
{
    struct threads_answer *answer = data;
    job_begin_stage(job, "Drawing lanes", 0);
    thread_tree_init(&answer->tree, answer->scene->selection, answer->scene->series,
                     answer->layout.lane_width, job);
}

static void finish_query(void *data)
{
    struct threads_answer *answer = data;
    struct threads_view *view = answer->view;
    const struct profile *profile = answer->scene->profile;
    drop_answer(&view->axis.view, NULL);
    size_t cursor = heaviest_row(&answer->tree, NULL);
    vec_each (row, &answer->tree.rows)
        if (row->life->tid == view->last_tid && row->life->start <= view->last_start)
            cursor = (size_t)(row - answer->tree.rows.items);
    view->answer = answer;
    answer->is_shown = true;
    view->axis.bounds = (struct interval){profile->first_time, profile->last_time};
    list_jump(&view->list, cursor);
    aim_zoom(view);
}

static void destroy_query(void *answer)
{
    if (!((struct threads_answer *)answer)->is_shown)
        answer_destroy(answer);
}

static void refresh(struct view *base)
{
    static const struct task_class class = {run_query, finish_query, destroy_query};
    struct scene *scene = base->browser->scene;
    struct threads_answer *answer = NEW(struct threads_answer, 1);
    *answer = (struct threads_answer){own(base), scene_hold(scene),
                                      thread_layout_for(scene, base->browser->loop.grid.width)};
    view_query(base, &class, answer);
}

/* Actions */

/* Runs LEAP with the cursor's thread as the value of its first filter. */
static void leap_with_thread(struct view *base, struct leap leap)
{
    const struct thread_row *row = cursor_row(own(base));
    if (!row)
        return;
    char *tid = xasprintf("%d", row->life->tid);
    leap.added[0].value = tid;
    browser_select(base->browser, NO_ID);
    browser_leap(base->browser, &leap);
    free(tid);
}

static void open_thread(struct view *base, int is_report)
{
    leap_with_thread(base, (struct leap){is_report ? "report" : "chart", .dropped = FILTER_BIT(TID),
                                         .added = {{FILTER_TID}}});
}

static void show_wakers(struct view *base, int value UNUSED)
{
    leap_with_thread(
        base,
        (struct leap){"report", wait_event_names[WAIT_WAKERS], FILTER_BIT(TID), {{FILTER_TID}}});
}

static bool has_path(struct view *base)
{
    return profile_waits(base->browser->profile, 0)->has_event[WAIT_PATH];
}

static void follow_path(struct view *base, int value UNUSED)
{
    leap_with_thread(base, (struct leap){"report",
                                         wait_event_names[WAIT_PATH],
                                         FILTER_BIT(TID) | FILTER_BIT(PATH_OF),
                                         {{FILTER_PATH_OF}}});
}

static void fit_life(struct view *base, int value UNUSED)
{
    const struct thread_row *row = cursor_row(own(base));
    if (row)
        axis_show(&own(base)->axis, (struct interval){row->life->start, row->life->end});
}

static void next_longest(struct view *base, int value UNUSED)
{
    struct threads_view *view = own(base);
    if (!cursor_row(view))
        return;
    list_jump(&view->list, heaviest_row(&view->answer->tree, cursor_row(view)));
    aim_zoom(view);
}

static void next_match(struct view *base, int step)
{
    struct threads_view *view = own(base);
    size_t count = view->search ? count_rows(view) : 0, at = view->list.cursor;
    struct pattern pattern;
    struct text title = {0};
    bool is_found = false;
    pattern_init(&pattern, view->search ?: "");
    for (size_t i = 0; i < count && !is_found; i++) {
        at = (at + (step < 0 ? count - 1 : 1)) % count;
        text_clear(&title);
        thread_append_title(&view->answer->tree, &view->answer->tree.rows.items[at], &title);
        is_found = pattern_matches(&pattern, text_string(&title));
    }
    if (!is_found)
        browser_say(base->browser, "No thread matches; %s searches",
                    browser_key(base->browser, "threads", "search"));
    list_jump(&view->list, at);
    aim_zoom(view);
    text_deinit(&title);
    pattern_deinit(&pattern);
}

static bool accept_search(void *view, const char *text, struct error *error UNUSED)
{
    free(own(view)->search);
    own(view)->search = xstrdup(text);
    next_match(view, 1);
    return true;
}

static void ask_search(struct view *base, int value UNUSED)
{
    browser_prompt(base->browser,
                   &(struct prompt_request){.label = "Find: ",
                                            .initial = own(base)->search,
                                            .placeholder = "part of a name or a command line",
                                            .accept = accept_search,
                                            .context = base});
}

static const struct action rows[] = {
    {"open-chart", "show the thread's stacks in time order", open_thread, false, .hint = "chart",
     .hint_rank = -2},
    {"thread-report", "show the thread in the Report", open_thread, true, .hint = "report",
     .hint_rank = 0},
    {"next-longest", "go to the next longest on the critical path", next_longest,
     .hint = "next longest", .hint_rank = -1},
    {"thread-wakers", "show who ended this thread's waits", show_wakers, .hint = "wakers",
     .hint_rank = 2, .is_useful = has_path},
    {"path-of-thread", "show what this thread had to wait for", follow_path, .hint = "its path",
     .hint_rank = 1, .is_useful = has_path},
    {"fit", "zoom to the thread's life", fit_life, .hint = "fit", .hint_rank = 2},
    {"search", "find a name or a command line", ask_search, .hint = "find", .hint_rank = 1},
    {"next-match", "go to the next match", next_match, .value = 1},
    {"previous-match", "go to the previous match", next_match, .value = -1},
    {0},
};

static const struct action_table threads_actions = {"threads", "Threads", rows};

/* The view */

static void format_legend(const struct threads_answer *answer, struct line *out)
{
    line_pad(out, 1);
    if (answer->tree.chronicle.has_states)
        line_add_legend(out);
    else
        line_add(out, ROLE_DIM, "Only samples are shown. For waits too: perfdrill record --wall");
    if (answer->layout.has_path) {
        line_add(out, ROLE_HEAT_HOTTEST, "  ◆");
        line_add(out, ROLE_DIM, " critical path");
    }
    line_pad(out, out->width + 1);
}

static void draw_pane(struct threads_view *view, struct canvas *canvas)
{
    const struct thread_tree *tree = &view->answer->tree;
    struct text title = {0};
    struct line line = {0};
    thread_append_title(tree, cursor_row(view), &title);
    int title_rows = canvas->height / ROWS_PER_TITLE_ROW + (canvas->width < 120);
    struct canvas pane = canvas_take_bottom(canvas, 2 + MIN(title_rows, 4));
    canvas_rule(pane, 0, NULL);
    format_legend(view->answer, &line);
    canvas_line(canvas_take_top(&pane, 1), 1, 0, &line);
    line_clear(&line);
    thread_format_facts(tree, cursor_row(view), &line);
    canvas_line(canvas_take_top(&pane, 1), 1, 0, &line);
    canvas_paragraph(canvas_part(pane, 1, 0, pane.width - 1, pane.height), ROLE_STRONG,
                     text_string(&title));
    line_deinit(&line);
    text_deinit(&title);
}

static void draw(struct view *base, struct canvas canvas)
{
    struct threads_view *view = own(base);
    const struct threads_answer *answer = view->answer;
    if (!answer)
        return;
    struct thread_layout layout = thread_layout_for(answer->scene, base->browser->loop.grid.width);
    if ((layout.lane_width != answer->layout.lane_width ||
         layout.lane_x != answer->layout.lane_x) &&
        !view_is_waiting(base))
        refresh(base);
    if (!cursor_row(view)) {
        draw_emptiness(base->browser, answer->scene, canvas);
        return;
    }
    if (canvas.height >= LEAST_ROWS_FOR_PANE)
        draw_pane(view, &canvas);
    list_draw(&view->list, canvas);
    int y = view->list.area.y - canvas.y + (int)(view->list.cursor - view->list.top);
    canvas_paint(canvas_part(canvas, 0, y, answer->layout.lane_x - 1, 1), ROLE_SELECTED);
}

static bool move(struct view *base, enum movement movement)
{
    bool is_sideways = movement == MOVE_LEFT || movement == MOVE_RIGHT;
    if (is_sideways)
        axis_pan(&own(base)->axis, movement == MOVE_LEFT ? -1 : 1);
    return is_sideways;
}

static struct list *list_of(struct view *base)
{
    return own(base)->answer ? &own(base)->list : NULL;
}

static bool exists(const struct browser *browser)
{
    return profile_has_chronicle(browser->profile);
}

static struct view *create(struct browser *browser UNUSED)
{
    static const struct list_class class = {count_rows, format_row, format_heading, aim_zoom};
    struct threads_view *view = NEW(struct threads_view, 1);
    view->list = (struct list){.class = &class, .context = view, .hides_cursor = true};
    view->last_tid = INT32_MIN;
    return &view->axis.view;
}

static void destroy(struct view *base)
{
    answer_destroy(own(base)->answer);
    free(own(base)->search);
    free(base);
}

const struct view_class threads_view = {
    .name = "threads",
    .title = "Threads",
    .actions = {&threads_actions, &axis_actions},
    .exists = exists,
    VIEW_METHODS(create, destroy, refresh, drop_answer, draw),
    .list = list_of,
    .move = move,
};
