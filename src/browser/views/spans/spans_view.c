/* The Spans view: how long the calls of each timed function or system call took; and for the one
 * that --span names, its slow calls beside the typical ones, and its slowest. */
#include "browser/kit/format.h"
#include "browser/kit/moments.h"
#include "browser/views/spans/span_rows.h"

#include <inttypes.h>

enum pane { NAMES, CONTRAST, CALLS, PANES };

struct spans_view {
    struct view view;
    struct span_sheet sheet;
    struct list lists[PANES];
    bool is_on_calls;
    char *last_name; /* under the cursor, when the last sheet went */
    bool was_open;
};

struct spans_query {
    struct spans_view *view;
    struct span_sheet sheet;
};

static struct spans_view *own(struct view *view)
{
    return (struct spans_view *)view;
}

static enum pane focused_pane(const struct spans_view *view)
{
    if (!view->sheet.open)
        return NAMES;
    return view->is_on_calls || !view->sheet.contrast.rows.count ? CALLS : CONTRAST;
}

static struct list *focused_list(struct view *base)
{
    return own(base)->sheet.scene ? &own(base)->lists[focused_pane(own(base))] : NULL;
}

static void select_cursor(struct spans_view *view)
{
    if (focused_pane(view) == CONTRAST && view_is_on_screen(&view->view))
        browser_select(view->view.browser,
                       view->sheet.contrast.rows.items[view->lists[CONTRAST].cursor].function);
}

/* The query */

static void sheet_deinit(struct span_sheet *sheet)
{
    span_contrast_deinit(&sheet->contrast);
    span_table_deinit(&sheet->table);
    scene_release(sheet->scene);
}

static void run_query(void *data, struct job *job)
{
    struct span_sheet *sheet = &((struct spans_query *)data)->sheet;
    const struct selection *selection = sheet->scene->selection;
    span_table_init(&sheet->table, selection, job);
    vec_each (group, &sheet->table.groups)
        if (filters_hold(&selection->filters, FILTER_SPAN,
                         profile_string(selection->profile, group->name)))
            sheet->open = sheet->open ?: group;
    if (sheet->open)
        span_contrast_init(&sheet->contrast, selection, sheet->open, job);
}

static void drop_sheet(struct view *base, struct succession *succession UNUSED)
{
    struct spans_view *view = own(base);
    const struct span_table *table = &view->sheet.table;
    size_t cursor = view->lists[NAMES].cursor;
    if (cursor < table->groups.count) {
        free(view->last_name);
        view->last_name =
            xstrdup(profile_string(view->sheet.scene->profile, table->groups.items[cursor].name));
        view->was_open = view->sheet.open;
    }
    sheet_deinit(&view->sheet);
    view->sheet = (struct span_sheet){0};
}

static void finish_query(void *data)
{
    struct spans_query *query = data;
    struct spans_view *view = query->view;
    const struct span_sheet *sheet = &view->sheet;
    drop_sheet(&view->view, NULL);
    view->sheet = query->sheet;
    query->sheet = (struct span_sheet){0};
    bool is_same = false;
    list_jump(&view->lists[NAMES], 0);
    vec_each (group, &sheet->table.groups) {
        bool is_last = view->last_name &&
                       !strcmp(view->last_name, profile_string(sheet->scene->profile, group->name));
        if (sheet->open ? group == sheet->open : is_last)
            list_jump(&view->lists[NAMES], (size_t)(group - sheet->table.groups.items));
        is_same |= is_last && group == sheet->open && view->was_open;
    }
    view->is_on_calls &= is_same;
    for (enum pane pane = CONTRAST; pane < PANES; pane++)
        if (!is_same || view->lists[pane].cursor >= list_count(&view->lists[pane]))
            list_jump(&view->lists[pane], 0);
    select_cursor(view);
}

static void destroy_query(void *data)
{
    sheet_deinit(&((struct spans_query *)data)->sheet);
    free(data);
}

static void refresh(struct view *base)
{
    static const struct task_class class = {run_query, finish_query, destroy_query};
    if (own(base)->sheet.scene == base->browser->scene) {
        select_cursor(own(base));
        return;
    }
    struct spans_query *query = NEW(struct spans_query, 1);
    *query = (struct spans_query){own(base), {scene_hold(base->browser->scene)}};
    view_query(base, &class, query);
}

/* Actions */

static void open_call(struct browser *browser, const struct span_call *call)
{
    char *tid = xasprintf("%d", profile_waits(browser->profile, 0)->lives.items[call->life].tid);
    char *range = time_filter_around(browser->profile, (struct interval){call->start, call->end});
    browser_leap(browser,
                 &(struct leap){"chart",
                                .dropped = FILTER_BIT(TID) | FILTER_BIT(TIME) | FILTER_BIT(SPAN) |
                                           FILTER_BIT(SLOWER) | FILTER_BIT(UP_TO),
                                .added = {{FILTER_TID, tid}, {FILTER_TIME, range}}});
    free(range);
    free(tid);
}

/* The shortest text for --slower-than that keeps the slow calls and no others. */
static char *bound_of_slow_calls(const struct span_sheet *sheet)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    struct call_range slow = sheet->contrast.calls[CALLS_SLOW];
    uint64_t above = call_length(slow.calls[0]) - 1, least = call_length(slow.calls[-1]), step = 1;
    while (step <= above / 10 && above / (step * 10) * (step * 10) >= least)
        step *= 10;
    uint64_t bound = above / step * step;
    size_t unit = 0;
    for (; bound && bound % 1000 == 0 && unit + 1 < ARRAY_SIZE(units); unit++)
        bound /= 1000;
    return xasprintf("%" PRIu64 "%s", bound, units[unit]);
}

static void report_slow_calls(struct spans_view *view)
{
    const struct span_sheet *sheet = &view->sheet;
    struct call_range slow = sheet->contrast.calls[CALLS_SLOW];
    char *bound =
        slow.count && slow.calls != sheet->open->chosen.calls ? bound_of_slow_calls(sheet) : NULL;
    browser_leap(view->view.browser, &(struct leap){"report", .added = {{FILTER_SLOWER, bound}}});
    free(bound);
}

static void open_row(struct view *base, int value UNUSED)
{
    struct spans_view *view = own(base);
    const struct list *list = focused_list(base);
    if (!list || !list_count(list))
        return;
    if (focused_pane(view) == CALLS) {
        open_call(base->browser, span_call_at(&view->sheet, list->cursor));
    } else if (focused_pane(view) == CONTRAST) {
        report_slow_calls(view);
    } else {
        const char *name = profile_string(base->browser->profile,
                                          view->sheet.table.groups.items[list->cursor].name);
        browser_leap(base->browser,
                     &(struct leap){.dropped = FILTER_BIT(SPAN), .added = {{FILTER_SPAN, name}}});
    }
}

static void switch_pane(struct view *base, int value UNUSED)
{
    own(base)->is_on_calls ^= true;
    select_cursor(own(base));
}

static bool is_open(struct view *base)
{
    return own(base)->sheet.open;
}

static bool accept_bound(void *view, const char *text, struct error *error)
{
    uint64_t length;
    if (*text && !duration_parse(text, 1, &length))
        return error_set(error, "Give a length of time, such as 100ms");
    browser_leap(((struct view *)view)->browser,
                 &(struct leap){.dropped = FILTER_BIT(SLOWER),
                                .added = {{FILTER_SLOWER, *text ? text : NULL}}});
    return true;
}

static void ask_bound(struct view *base, int value UNUSED)
{
    browser_prompt(base->browser,
                   &(struct prompt_request){.label = "Calls slower than: ",
                                            .placeholder = "100ms, or nothing for all",
                                            .accept = accept_bound,
                                            .context = base});
}

static const struct action rows[] = {
    {"open", "open the span, the slow calls, or one call", open_row, .hint = "open",
     .hint_rank = -2},
    {"other-pane", "go between the comparison and the calls", switch_pane, .hint = "other pane",
     .hint_rank = -2, .is_useful = is_open},
    {"slower-than", "say from which length a call is slow", ask_bound, .hint = "slower than",
     .hint_rank = -1},
    {0},
};

static const struct action_table spans_actions = {"spans", "Spans", rows};

/* The view */

static void draw_open(struct spans_view *view, struct canvas canvas)
{
    enum { PANE_HEAD_ROWS = 2 };
    struct line line = {0};
    struct text title = {0};
    for (int row = 0; row < SPAN_SUMMARY_ROWS; row++, line_clear(&line)) {
        span_format_summary(&view->sheet, row, canvas.width, &line);
        canvas_line(canvas_take_top(&canvas, line.width && canvas.height > 2 * PANE_HEAD_ROWS), 0,
                    0, &line);
    }
    for (enum pane pane = CONTRAST; pane < PANES; pane++)
        view->lists[pane].unfocused = pane != focused_pane(view);
    size_t contrasts = list_count(&view->lists[CONTRAST]), calls = list_count(&view->lists[CALLS]);
    int room = canvas.height - (int)MIN(calls + PANE_HEAD_ROWS, (size_t)canvas.height / 2);
    struct canvas upper = canvas_take_top(
        &canvas, contrasts ? (int)MIN(contrasts + PANE_HEAD_ROWS, (size_t)room) : 0);
    span_append_contrast_title(&view->sheet, &title);
    canvas_rule(canvas_take_top(&upper, 1), 0, text_string(&title));
    list_draw(&view->lists[CONTRAST], upper);
    canvas_rule(canvas_take_top(&canvas, canvas.height > PANE_HEAD_ROWS), 0, "Slowest calls");
    list_draw(&view->lists[CALLS], canvas);
    text_deinit(&title);
    line_deinit(&line);
}

static void draw(struct view *base, struct canvas canvas)
{
    struct spans_view *view = own(base);
    if (view->sheet.open) {
        draw_open(view, canvas);
    } else if (view->sheet.table.groups.count) {
        list_draw(&view->lists[NAMES], canvas);
    } else if (view->sheet.scene) {
        char *why = xasprintf("No call passes these filters. %s undoes the last one.",
                              browser_key(base->browser, "global", "undo"));
        canvas_notice(canvas, why);
        free(why);
    }
}

static void print(struct view *base, FILE *stream, struct job *job)
{
    struct spans_view *view = own(base);
    if (!view->sheet.open) {
        if (view->sheet.table.groups.count)
            list_print(&view->lists[NAMES], stream, job);
        return;
    }
    struct line line = {0};
    struct text title = {0};
    for (int row = 0; row < SPAN_SUMMARY_ROWS; row++, line_clear(&line)) {
        span_format_summary(&view->sheet, row, LIST_PRINT_WIDTH, &line);
        if (line.width)
            line_print(&line, stream);
    }
    span_append_contrast_title(&view->sheet, &title);
    fprintf(stream, "\n%s\n", text_string(&title));
    list_print(&view->lists[CONTRAST], stream, job);
    fputs("\nSlowest calls\n", stream);
    list_print(&view->lists[CALLS], stream, job);
    text_deinit(&title);
    line_deinit(&line);
}

/* The two panes go on into each other. */
static bool move(struct view *base, enum movement movement)
{
    struct spans_view *view = own(base);
    struct list *list = focused_list(base);
    enum pane pane = focused_pane(view);
    if (!list)
        return true;
    if ((pane == CONTRAST && movement == MOVE_DOWN && list->cursor + 1 == list_count(list)) ||
        (pane == CALLS && movement == MOVE_UP && !list->cursor))
        view->is_on_calls = pane == CONTRAST;
    else
        list_move(list, movement);
    select_cursor(view);
    return true;
}

static bool mouse(struct view *base, struct mouse event)
{
    struct spans_view *view = own(base);
    if (!view->sheet.open)
        return false;
    bool was_on_calls = focused_pane(view) == CALLS;
    for (enum pane pane = CONTRAST; pane < PANES; pane++)
        if (rect_holds(view->lists[pane].area, event.x, event.y))
            view->is_on_calls = pane == CALLS;
    bool is_again =
        list_mouse(focused_list(base), event) && was_on_calls == (focused_pane(view) == CALLS);
    select_cursor(view);
    if (is_again)
        open_row(base, 0);
    return true;
}

static bool exists(const struct browser *browser)
{
    return profile_has_spans(browser->profile);
}

static struct view *create(struct browser *browser UNUSED)
{
    static const struct list_class *const classes[] = {&span_name_list, &span_contrast_list,
                                                       &span_call_list};
    struct spans_view *view = NEW(struct spans_view, 1);
    for (enum pane pane = 0; pane < PANES; pane++)
        view->lists[pane] = (struct list){.class = classes[pane], .context = &view->sheet};
    return &view->view;
}

static void destroy(struct view *base)
{
    sheet_deinit(&own(base)->sheet);
    free(own(base)->last_name);
    free(base);
}

const struct view_class spans_view = {
    .name = "spans",
    .title = "Spans",
    .actions = {&spans_actions},
    .exists = exists,
    VIEW_METHODS(create, destroy, refresh, drop_sheet, draw),
    .list = focused_list,
    .move = move,
    .mouse = mouse,
    .print = print,
};
