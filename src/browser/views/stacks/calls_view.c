/* The Calls view: one function between its merged callers and its merged callees. The cursor runs
 * through all three, from the top of the screen down. */
#include "browser/kit/chain_rows.h"

enum pane { CALLERS, CALLEES, PANES };

struct calls_answer {
    struct calls_view *view;
    struct scene *scene;
    function_id centre;
    char *search;
    struct tree_shape shapes[PANES];
    bool unfold_all, is_shown;
    struct chain_rows rows[PANES];
};

struct calls_view {
    struct view view;
    struct outline panes[PANES];
    enum pane focus;
    bool is_on_centre;
    struct rect centre_row;
    function_id centre;
    VEC(function_id) history;
    struct calls_answer *answer;
};

static void answer_destroy(struct calls_answer *answer)
{
    if (!answer)
        return;
    for (int pane = 0; pane < PANES; pane++) {
        chain_rows_deinit(&answer->rows[pane]);
        tree_shape_deinit(&answer->shapes[pane]);
    }
    scene_release(answer->scene);
    free(answer->search);
    free(answer);
}

static void run_query(void *data, struct job *job)
{
    struct calls_answer *answer = data;
    for (int pane = 0; pane < PANES; pane++)
        chain_rows_build(&answer->rows[pane], answer->scene,
                         &(struct chain_rows_request){
                             answer->centre, pane == CALLERS ? TOWARD_CALLERS : TOWARD_CALLEES,
                             answer->search, &answer->shapes[pane], answer->unfold_all},
                         job);
}

static const struct chain *chain_at_cursor(const struct calls_view *view)
{
    const struct tree_node *node =
        view->is_on_centre ? NULL : outline_node(&view->panes[view->focus]);
    return node ? node->item : NULL;
}

static function_id function_at_cursor(const struct calls_view *view)
{
    const struct chain *chain = chain_at_cursor(view);
    return chain ? chain->function : view->centre;
}

static void note_cursor(struct calls_view *view)
{
    view->is_on_centre = !chain_at_cursor(view);
    browser_select(view->view.browser, function_at_cursor(view));
}

static void finish_query(void *data)
{
    struct calls_answer *answer = data;
    struct calls_view *view = answer->view;
    for (enum pane pane = 0; pane < PANES; pane++) {
        if (view->centre != answer->centre) {
            view->panes[pane].tree = NULL;
            outline_place_deinit(&view->panes[pane].place);
        }
        if (!outline_replace(&view->panes[pane], &answer->rows[pane].tree) && pane == view->focus)
            view->is_on_centre = true;
    }
    answer_destroy(view->answer);
    view->answer = answer;
    view->centre = answer->centre;
    answer->is_shown = true;
    if (view_is_on_screen(&view->view))
        note_cursor(view);
}

static void destroy_query(void *answer)
{
    if (!((struct calls_answer *)answer)->is_shown)
        answer_destroy(answer);
}

static void ask(struct calls_view *view, function_id centre, bool unfold_all)
{
    static const struct task_class class = {run_query, finish_query, destroy_query};
    struct browser *browser = view->view.browser;
    if (centre == NO_ID)
        return;
    struct calls_answer *answer = NEW(struct calls_answer, 1);
    *answer = (struct calls_answer){.view = view,
                                    .scene = scene_hold(browser->scene),
                                    .centre = centre,
                                    .search = xstrdup(browser_search(browser)),
                                    .unfold_all = unfold_all};
    for (int pane = 0; pane < PANES; pane++) {
        answer->rows[pane].yardstick = yardstick_of(browser, browser->scene);
        if (centre == view->centre)
            answer->shapes[pane] = outline_shape(&view->panes[pane]);
    }
    view_query(&view->view, &class, answer);
}

static void refresh(struct view *base)
{
    struct calls_view *view = (struct calls_view *)base;
    function_id selected = base->browser->selected.function;
    bool is_back = view->centre != NO_ID && !view->is_on_centre &&
                   outline_was_on_selected(&view->panes[view->focus]);
    if (is_back || selected == function_at_cursor(view)) {
        ask(view, view->centre, false);
        return;
    }
    view->history.count = 0;
    view->is_on_centre = true;
    ask(view, selected, false);
}

static void unfold_all(struct view *view)
{
    ask((struct calls_view *)view, ((struct calls_view *)view)->centre, true);
}

static void moved(void *context)
{
    struct outline *outline = context;
    struct calls_view *view = (struct calls_view *)outline->view;
    view->focus = outline - view->panes;
    view->is_on_centre = false;
    note_cursor(view);
}

static void format(void *context, size_t row, int width, struct line *out)
{
    const struct outline *outline = context;
    const struct calls_view *view = (struct calls_view *)outline->view;
    const struct tree_node *node = outline->tree->rows.items[row];
    chain_rows_format(&view->answer->rows[outline - view->panes], node->item, outline, node, width,
                      out);
}

static struct view *create(struct browser *browser UNUSED)
{
    static const struct list_class class = {
        .count = outline_count, .format = format, .moved = moved};
    struct calls_view *view = NEW(struct calls_view, 1);
    for (int pane = 0; pane < PANES; pane++)
        outline_init(&view->panes[pane], &view->view, &class, unfold_all);
    view->centre = NO_ID;
    view->is_on_centre = true;
    return &view->view;
}

static void destroy(struct view *base)
{
    struct calls_view *view = (struct calls_view *)base;
    answer_destroy(view->answer);
    for (int pane = 0; pane < PANES; pane++)
        outline_place_deinit(&view->panes[pane].place);
    vec_deinit(&view->history);
    free(view);
}

static void migrate(struct view *base, struct succession *succession)
{
    struct calls_view *view = (struct calls_view *)base;
    for (int pane = 0; pane < PANES; pane++)
        outline_let_go(&view->panes[pane]);
    answer_destroy(view->answer);
    view->answer = NULL;
    view->centre = successor_of(succession, view->centre);
    vec_each (function, &view->history)
        *function = successor_of(succession, *function);
}

static void format_centre(const struct calls_answer *answer, int width, struct line *out)
{
    const struct chain_rows *rows = &answer->rows[CALLEES];
    chain_rows_format(rows, rows->top, NULL, NULL, width, out);
}

/* The callees' title tells what the function spends itself. */
static char *callees_title(const struct calls_answer *answer)
{
    const struct chain_rows *rows = &answer->rows[CALLEES];
    struct text title = {0};
    text_append(&title, rows->tree.rows.count ? "Callees" : "No callees");
    if (!rows->top->self[DIFF_OLD].samples && !rows->top->self[DIFF_NEW].samples)
        return text_take(&title);
    text_append(&title, "; Self ");
    if (answer->scene->is_diff) {
        text_append_period(
            &title, answer->scene,
            diff_mean(&answer->scene->runs, DIFF_OLD, rows->top->self[DIFF_OLD].period));
        text_append(&title, " → ");
    } else {
        text_printf(
            &title, "%.1f%%, ",
            percent_of(rows->top->self[DIFF_NEW].period, rows->yardstick.totals[DIFF_NEW].period));
    }
    text_append_period(&title, answer->scene,
                       diff_mean(&answer->scene->runs, DIFF_NEW, rows->top->self[DIFF_NEW].period));
    return text_take(&title);
}

static void draw_pane(struct calls_view *view, enum pane pane, struct canvas canvas)
{
    struct outline *outline = &view->panes[pane];
    outline_fit_indent(outline, chain_rows_indent_room(&view->answer->rows[pane], canvas.width));
    outline->list.hides_cursor = view->is_on_centre || view->focus != pane;
    list_draw(&outline->list, canvas);
}

static void draw_absence(struct calls_view *view, struct canvas canvas)
{
    struct browser *browser = view->view.browser;
    if (!view->answer ||
        !selection_total(browser->scene->selection, browser->scene->series, true).samples) {
        if (!view_is_waiting(&view->view))
            draw_emptiness(browser, browser->scene, canvas);
        return;
    }
    struct text why = {0};
    text_append(&why, "No sample of this event passes through ");
    function_label(profile_function(browser->profile, view->centre), &why);
    text_printf(&why, " under these filters. %s undoes the last one.",
                browser_key(browser, "global", "undo"));
    canvas_notice(canvas, text_string(&why));
    text_deinit(&why);
}

static void draw(struct view *base, struct canvas canvas)
{
    enum { CENTRE_ROWS = 3 };
    struct calls_view *view = (struct calls_view *)base;
    const struct calls_answer *answer = view->answer;
    if (!answer || !answer->rows[CALLEES].top) {
        draw_absence(view, canvas);
        return;
    }
    draw_lack_of_stacks(answer->scene, &canvas);
    size_t callers = outline_count(&view->panes[CALLERS]);
    size_t callees = outline_count(&view->panes[CALLEES]);
    struct line line = {0};
    chain_rows_heading(&answer->rows[CALLEES], callers ? "Callers" : "No callers", canvas.width,
                       &line);
    canvas_line(canvas_take_top(&canvas, 1), 0, 0, &line);

    size_t room = (size_t)MAX(canvas.height - CENTRE_ROWS, 0);
    size_t upper = MIN(callers, MAX(room - room / 2, room - MIN(callees, room)));
    draw_pane(view, CALLERS, canvas_take_top(&canvas, (int)upper));
    canvas_rule(canvas_take_top(&canvas, 1), 0, NULL);
    struct canvas centre = canvas_take_top(&canvas, 1);
    line_clear(&line);
    format_centre(answer, canvas.width, &line);
    canvas_line(centre, 0, 0, &line);
    canvas_paint(canvas_part(centre, 0, 0, LIST_WIDEST_HIGHLIGHT, 1),
                 view->is_on_centre ? ROLE_SELECTED : ROLE_STRONG);
    view->centre_row = canvas_rect(centre);
    char *title = callees_title(answer);
    canvas_rule(canvas_take_top(&canvas, 1), 0, title);
    draw_pane(view, CALLEES, canvas);
    free(title);
    line_deinit(&line);
}

static struct list *list_of(struct view *base)
{
    struct calls_view *view = (struct calls_view *)base;
    return &view->panes[view->focus].list;
}

/* Enters PANE at the row next to the centre, or with AT_FAR_END at its other end. */
static void enter_pane(struct calls_view *view, enum pane pane, bool at_far_end)
{
    struct outline *outline = &view->panes[pane];
    size_t count = outline_count(outline);
    if (!count)
        return;
    outline->list.cursor = (pane == CALLERS) != at_far_end ? count - 1 : 0;
    moved(outline);
}

static bool move(struct view *base, enum movement movement)
{
    struct calls_view *view = (struct calls_view *)base;
    struct list *list = list_of(base);
    bool is_up = movement == MOVE_UP || movement == MOVE_PAGE_UP || movement == MOVE_FIRST;
    bool is_down = movement == MOVE_DOWN || movement == MOVE_PAGE_DOWN || movement == MOVE_LAST;
    if (view->is_on_centre) {
        /* The costliest row is the likeliest next question, on either side. */
        if (is_up || is_down)
            enter_pane(view, is_up ? CALLERS : CALLEES, is_up || movement == MOVE_LAST);
        return true;
    }
    if (view->focus == CALLERS ? is_down && list->cursor + 1 == list_count(list)
                               : is_up && list->cursor == 0) {
        view->is_on_centre = true;
        note_cursor(view);
        return true;
    }
    return outline_move(base, movement);
}

static bool mouse(struct view *base, struct mouse event)
{
    struct calls_view *view = (struct calls_view *)base;
    if (event.action == MOUSE_PRESS && rect_holds(view->centre_row, event.x, event.y)) {
        view->is_on_centre = true;
        note_cursor(view);
        return true;
    }
    for (enum pane pane = 0; pane < PANES; pane++) {
        struct outline *outline = &view->panes[pane];
        if (outline->list.hides_cursor && rect_holds(outline->list.area, event.x, event.y)) {
            if (list_mouse(&outline->list, event))
                moved(outline);
            return true;
        }
    }
    return false;
}

static bool back(struct view *base)
{
    struct calls_view *view = (struct calls_view *)base;
    if (!view->history.count)
        return false;
    view->is_on_centre = true;
    ask(view, view->history.items[--view->history.count], false);
    return true;
}

static void print(struct view *base, FILE *stream, struct job *job)
{
    struct calls_view *view = (struct calls_view *)base;
    if (!view->answer || !view->answer->rows[CALLEES].top)
        return;
    struct line line = {0};
    chain_rows_heading(&view->answer->rows[CALLEES], "Callers", LIST_PRINT_WIDTH, &line);
    line_print(&line, stream);
    list_print(&view->panes[CALLERS].list, stream, job);
    line_clear(&line);
    format_centre(view->answer, LIST_PRINT_WIDTH, &line);
    fputc('\n', stream);
    line_print(&line, stream);
    char *title = callees_title(view->answer);
    fprintf(stream, "\n%s\n", title);
    list_print(&view->panes[CALLEES].list, stream, job);
    free(title);
    line_deinit(&line);
}

static void samples_behind(struct view *base, struct sample_origin *origin)
{
    struct calls_view *view = (struct calls_view *)base;
    if (!view->answer)
        return;
    const struct chain_rows *rows = &view->answer->rows[view->focus];
    const struct chain *chain = chain_at_cursor(view) ?: rows->top;
    if (chain)
        chain_describe_samples(&rows->chains, chain, base->browser->profile, false, origin);
}

static function_id subject(struct view *view)
{
    return ((struct calls_view *)view)->centre;
}

static void recentre(struct view *base, int value UNUSED)
{
    struct calls_view *view = (struct calls_view *)base;
    function_id function = function_at_cursor(view);
    if (function == view->centre) {
        browser_say(base->browser, "Move to a caller or a callee, and this centres on it");
        return;
    }
    vec_push(&view->history, view->centre);
    ask(view, function, false);
}

static void switch_pane(struct view *base, int value UNUSED)
{
    struct calls_view *view = (struct calls_view *)base;
    moved(&view->panes[view->is_on_centre ? CALLERS : !view->focus]);
}

static const struct action rows[] = {
    {"centre", "centre on this caller or callee", recentre, .hint = "centre"},
    {"other-pane", "go between the callers and the callees", switch_pane, .hint = "other side",
     .hint_rank = 2},
    {0},
};

static const struct action_table calls_actions = {"calls", "Calls", rows};

const struct view_class calls_view = {
    .name = "calls",
    .title = "Calls",
    .actions = {&calls_actions, &fold_actions},
    .function_keys = FUNCTION_KEYS_LAST,
    VIEW_METHODS(create, destroy, refresh, migrate, draw),
    .list = list_of,
    .move = move,
    .mouse = mouse,
    .back = back,
    .print = print,
    .subject = subject,
    .samples_behind = samples_behind,
};
