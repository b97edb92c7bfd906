/* The Report view: where the cost lies, by any keys, with callchains that unfold in place. */
#include "browser/views/report/report_view.h"

#include "browser/views/report/sheet_columns.h"
#include "browser/views/report/sheet_format.h"
#include "model/keys/value_keys.h"
#include "model/memory/sampled_accesses.h"
#include "model/memory/type_keys.h"
#include "model/rows/question_settings.h"

enum errand { JUST_SHOW, UNFOLD_ALL, GO_TO_END };

struct report_query {
    struct report_view *view;
    struct sheet *sheet;
    struct tree_shape shape;
    enum errand errand;
    bool shows_hosts;
};

static void run_query(void *data, struct job *job)
{
    struct report_query *query = data;
    sheet_build(query->sheet, &query->shape, query->errand == UNFOLD_ALL, job);
    struct tree *tree = &query->sheet->tree;
    function_id first = query->shows_hosts && !job_cancelled(job) && tree->rows.count
                            ? sheet_selected(query->sheet, *tree->rows.items).function
                            : NO_ID;
    query->shows_hosts =
        first != NO_ID && profile_function(query->sheet->source->scene->profile, first)->inlined;
    if (query->shows_hosts) {
        tree_unfold(tree, *tree->rows.items);
        tree_update_rows(tree);
    }
}

static void select_cursor(struct report_view *view)
{
    const struct tree_node *node = outline_node(&view->outline);
    if (!node)
        return;
    struct selected *selected = &view->view.browser->selected;
    const struct hist_entry *entry = sheet_row_of(node)->entry;
    *selected = sheet_selected(view->sheet, node);
    for (size_t i = 0; node->kind == NODE_ROW && i < sheet_key_count(view->sheet, entry); i++) {
        const struct sort_key *key = view->sheet->plan.keys[i];
        if (is_type_key(key) || value_key_variable(key)) {
            selected->data_key = key;
            selected->data_label = (uint32_t)entry->groups[i];
        }
    }
}

/* Puts the cursor on the selected function, if another view has changed that. */
static void follow_selection(struct report_view *view)
{
    function_id selected = view->view.browser->selected.function;
    const struct tree_node *node = outline_node(&view->outline);
    if (selected == NO_ID || (node && sheet_selected(view->sheet, node).function == selected))
        return;
    struct tree_node *found = sheet_find_function(view->sheet, selected);
    if (found) {
        outline_go_to(&view->outline, found);
        view->has_moved = true;
    }
}

static void finish_query(void *data)
{
    struct report_query *query = data;
    struct report_view *view = query->view;
    struct sheet *old = view->sheet;
    bool starts_anew =
        old && view->view.browser->selected.function == NO_ID &&
        old->source->scene->series.event != query->sheet->source->scene->series.event;
    bool stays_on_top = starts_anew || (old && !view->has_moved);
    struct list *list = &view->outline.list;
    bool stays_at_end = query->errand == GO_TO_END && list->cursor + 1 == list_count(list);
    if (stays_on_top)
        view->outline.tree = NULL;
    outline_replace(&view->outline, &query->sheet->tree);
    view->sheet = query->sheet;
    view->shows_hosts |= query->shows_hosts;
    query->sheet = old;
    if (stays_at_end)
        list_move(list, MOVE_LAST);
    else if (!stays_on_top)
        follow_selection(view);
    if (view_is_on_screen(&view->view))
        select_cursor(view);
}

static void destroy_query(void *data)
{
    struct report_query *query = data;
    sheet_destroy(query->sheet);
    tree_shape_deinit(&query->shape);
    free(query);
}

/* Enough for the next pages, in a few large steps. */
static size_t rows_needed(const struct list *list)
{
    size_t rows = 256;
    while (rows < list->cursor + 3 * (size_t)list->area.height)
        rows *= 16;
    return rows;
}

static bool ask(struct report_view *view, enum errand errand, struct error *error)
{
    static const struct task_class class = {run_query, finish_query, destroy_query};
    struct sheet *sheet =
        sheet_create(view->view.browser, view->sheet,
                     errand == JUST_SHOW ? rows_needed(&view->outline.list) : 0, error);
    if (!sheet)
        return false;
    struct report_query *query = NEW(struct report_query, 1);
    *query = (struct report_query){view, sheet, outline_shape(&view->outline), errand};
    query->shows_hosts =
        view->view.browser->request->shows_hosts && !view->has_moved && !query->shape.paths.count;
    view_query(&view->view, &class, query);
    return true;
}

bool report_view_apply(struct report_view *view, struct error *error)
{
    return ask(view, JUST_SHOW, error);
}

bool report_view_set(struct report_view *view, const char *flag, const char *value,
                     struct error *error)
{
    struct browser *browser = view->view.browser;
    struct question before = question_copy(&browser->question);
    bool fits = browser_set(browser, flag, value, error) && ask(view, JUST_SHOW, error);
    question_deinit(fits ? &before : &browser->question);
    if (!fits)
        browser->question = before;
    return fits;
}

static void refresh(struct view *base)
{
    struct report_view *view = (struct report_view *)base;
    struct browser *browser = base->browser;
    struct error error;
    if (view->sheet) {
        follow_selection(view);
        if (!view_is_waiting(base) && yardstick_is_current(&view->sheet->yardstick, browser) &&
            question_settings_equal(&browser->question, &view->sheet->question)) {
            select_cursor(view);
            return;
        }
    }
    if (ask(view, JUST_SHOW, &error))
        return;
    /* Keys that suited another event, or that the command line got wrong. */
    browser_warn(browser, "Sorting by the usual keys: %s", error.message);
    struct question *question = &browser->question;
    question->sort = question->default_sort = question->fields = question->order_by = NULL;
    ask(view, JUST_SHOW, &error);
}

static void unfold_all(struct view *view)
{
    struct error error;
    ask((struct report_view *)view, UNFOLD_ALL, &error);
}

static struct report_view *view_of(void *outline)
{
    return (struct report_view *)((struct outline *)outline)->view;
}

static void moved(void *context)
{
    struct report_view *view = view_of(context);
    struct error error;
    view->has_moved = true;
    select_cursor(view);
    if (sheet_is_partial(view->sheet) && !view_is_waiting(&view->view) &&
        rows_needed(&view->outline.list) > view->sheet->source->leading_rows)
        ask(view, JUST_SHOW, &error);
}

static bool move(struct view *base, enum movement movement)
{
    struct report_view *view = (struct report_view *)base;
    struct error error;
    if (movement == MOVE_LAST && sheet_is_partial(view->sheet))
        ask(view, GO_TO_END, &error);
    return outline_move(base, movement);
}

/* The rows that a partial sheet lacks are made for the file alone. */
static void print(struct view *base, FILE *stream, struct job *job)
{
    struct report_view *view = (struct report_view *)base;
    struct sheet *shown = view->sheet;
    struct error error;
    struct sheet *whole =
        sheet_is_partial(shown) ? sheet_create(base->browser, NULL, 0, &error) : NULL;
    if (!whole) {
        list_print(&view->outline.list, stream, job);
        return;
    }
    struct tree_shape shape = outline_shape(&view->outline);
    sheet_build(whole, &shape, false, job);
    view->sheet = whole;
    view->outline.tree = &whole->tree;
    if (!job_cancelled(job))
        list_print(&view->outline.list, stream, job);
    view->sheet = shown;
    view->outline.tree = &shown->tree;
    tree_shape_deinit(&shape);
    sheet_destroy(whole);
}

static void heading(void *context, int width, struct line *out)
{
    struct sheet *sheet = view_of(context)->sheet;
    if (!sheet)
        return;
    const struct list *list = &view_of(context)->outline.list;
    if (width == LIST_PRINT_WIDTH) {
        sheet_measure(sheet, SIZE_MAX);
        sheet_look_at(sheet, 0, SIZE_MAX);
    } else {
        outline_fit_indent(context, width / 2);
        sheet_look_at(sheet, list->top, (size_t)list->area.height);
    }
    sheet_lay_out(sheet, width);
    sheet_format_heading(sheet, out);
}

static void format(void *context, size_t row, int width, struct line *out)
{
    const struct outline *outline = context;
    sheet_format_row(view_of(context)->sheet, outline->tree->rows.items[row], outline->first_depth,
                     width, out);
}

static struct view *create(struct browser *browser UNUSED)
{
    static const struct list_class class = {outline_count, format, heading, moved};
    return outline_view_create(sizeof(struct report_view), &class, unfold_all);
}

static void destroy(struct view *view)
{
    sheet_destroy(((struct report_view *)view)->sheet);
    outline_view_free(view);
}

/* Until the user has chosen a row, the cursor is on whichever comes first. */
static void migrate(struct view *base, struct succession *succession UNUSED)
{
    struct report_view *view = (struct report_view *)base;
    outline_let_go(&view->outline);
    if (!view->has_moved && view->outline.place.shape.paths.count <= view->shows_hosts) {
        outline_place_deinit(&view->outline.place);
        if (view_is_on_screen(base))
            browser_select(base->browser, NO_ID);
    }
    sheet_destroy(view->sheet);
    view->sheet = NULL;
    view->shows_hosts = false;
}

static bool may_skid(const struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->plan.key_count; i++)
        if (is_type_key(sheet->plan.keys[i]))
            return !event_is_exact(scene_event(sheet->source->scene));
    return false;
}

static void draw(struct view *base, struct canvas canvas)
{
    struct report_view *view = (struct report_view *)base;
    if (view->sheet && may_skid(view->sheet))
        canvas_text(canvas_take_top(&canvas, 1), 1, 0, ROLE_WARNING, SKID_NOTE);
    if (outline_count(&view->outline))
        list_draw(&view->outline.list, canvas);
    else if (view->sheet)
        draw_emptiness(base->browser, view->sheet->source->scene, canvas);
}

void report_view_order_by(struct report_view *view, const struct sheet_column *column)
{
    struct error error;
    struct text name = {0};
    sheet_name_order(view->sheet, column, &name);
    report_view_set(view, "order-by", text_string(&name), &error);
    text_deinit(&name);
}

/* A click on a heading sorts by it. */
static bool mouse(struct view *base, struct mouse event)
{
    struct report_view *view = (struct report_view *)base;
    const struct list *list = &view->outline.list;
    if (event.action != MOUSE_PRESS || event.y != list->area.y - 1 || !view->sheet)
        return false;
    int x = event.x + list->shift;
    vec_each (column, &view->sheet->columns)
        if (x >= column->x && x < column->x + column->width && column_can_order(column))
            report_view_order_by(view, column);
    return true;
}

static void samples_behind(struct view *base, struct sample_origin *origin)
{
    struct report_view *view = (struct report_view *)base;
    const struct tree_node *node = outline_node(&view->outline);
    if (!node)
        return;
    const struct sheet *sheet = view->sheet;
    const struct sheet_row *row = sheet_row_of(node);
    function_id function = sheet_selected(sheet, node).function;
    if (node->kind != NODE_ROW && row->chains->are_library_calls) {
        sample_origin_aim(origin, base->browser->profile, row->chains->root.children->function);
    } else if (node->kind != NODE_ROW) {
        chain_describe_samples(row->chains, node->item, base->browser->profile,
                               !sheet->plan.children, origin);
    } else if (function != NO_ID && sheet->plan.mode == ROWS_OF_SAMPLES) {
        sample_origin_aim(origin, base->browser->profile, function);
    }
    /* The path stands for the function and its object, anywhere in the stack. */
    bool has_path = origin->path.count;
    for (size_t i = 0; i < sheet_key_count(sheet, row->entry); i++) {
        const struct sort_key *key = sheet->plan.keys[i];
        if (key->level == KEY_BRANCH || (has_path && (key == symbol_key || key == dso_key)))
            continue;
        origin->keys[origin->key_count] = key;
        origin->groups[origin->key_count++] = row->entry->groups[i];
        text_append(&origin->description, origin->description.length ? ", " : "in ");
        hists_label(sheet->source->hists, row->entry, i, &origin->description);
    }
}

const struct view_class report_view = {
    .name = "report",
    .title = "Report",
    .actions = {&fold_actions, &report_actions},
    .function_keys = FUNCTION_KEYS_FIRST,
    VIEW_METHODS(create, destroy, refresh, migrate, draw),
    .list = outline_view_list,
    .move = move,
    .print = print,
    .mouse = mouse,
    .samples_behind = samples_behind,
};
