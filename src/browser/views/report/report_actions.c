/* The Report view's own keys: what makes a row, which columns it has, and their order. */
#include "browser/views/report/report_view.h"
#include "browser/views/report/sheet_columns.h"

static struct report_view *report_of(void *view)
{
    return view;
}

static struct question *question_of(void *view)
{
    return &report_of(view)->view.browser->question;
}

static void apply(struct view *view)
{
    struct error error;
    if (!report_view_apply(report_of(view), &error))
        browser_warn(view->browser, "%s", error.message);
}

static void set(void *view, const char *flag, const char *value)
{
    struct error error;
    if (!report_view_set(view, flag, value, &error))
        browser_warn(report_of(view)->view.browser, "%s", error.message);
}

/* The plan of the newest question, which the rows on screen may not have caught up with. */
static struct row_plan present_plan(struct view *view)
{
    struct row_plan plan;
    struct error error;
    screen_plan_init(&plan, question_of(view), view->browser, &error);
    return plan;
}

/* The names of the plan's keys, with FLIPPED added or left out. */
static char *key_names(const struct row_plan *plan, const struct sort_key *flipped)
{
    struct text names = {0};
    for (size_t i = 0; i < plan->key_count; i++)
        if (plan->keys[i] != flipped)
            text_printf(&names, "%s%s", names.length ? "," : "", plan->keys[i]->name);
    if (flipped && !row_plan_has_key(plan, flipped))
        text_printf(&names, "%s%s", names.length ? "," : "", flipped->name);
    return text_take(&names);
}

static void show_key_menu(struct view *view, int cursor);

/* False if the key stays although it was left out, since another setting implies it. */
static bool has_left(struct view *view, const struct sort_key *key, struct error *error)
{
    struct row_plan plan = present_plan(view);
    bool stays = row_plan_has_key(&plan, key);
    row_plan_deinit(&plan);
    return !stays ||
           error_set(error, "The key %s stays, for --parent or --symbol-filter", key->name);
}

static void flip_key(void *view, int index)
{
    const struct sort_key *key = sort_key_at(index);
    struct row_plan plan = present_plan(view);
    struct error error;
    char *names = key_names(&plan, key);
    bool was_on = row_plan_has_key(&plan, key);
    row_plan_deinit(&plan);
    bool fits =
        report_view_set(view, "sort", names, &error) && (!was_on || has_left(view, key, &error));
    free(names);
    if (fits)
        return;
    show_key_menu(view, index);
    browser_warn(report_of(view)->view.browser, "%s", error.message);
}

static bool key_suits(const struct sort_key *key, const struct row_plan *plan,
                      const struct browser *browser)
{
    for (const struct sort_key *memory = memory_keys; memory->name; memory++)
        if (memory == key && !report_mode_is_possible(browser, ROWS_OF_ACCESSES))
            return false;
    return key->level != (plan->mode == ROWS_OF_BRANCHES ? KEY_SAMPLE : KEY_BRANCH);
}

/* The keys in use come first. */
static void show_key_menu(struct view *view, int cursor)
{
    struct row_plan plan = present_plan(view);
    struct menu *menu = browser_menu(view->browser, "A row for each", flip_key, view);
    const struct sort_key *key;
    for (size_t place = 0; place <= plan.key_count; place++) {
        for (int i = 0; (key = sort_key_at(i)); i++) {
            bool is_next = place < plan.key_count ? key == plan.keys[place]
                                                  : !row_plan_has_key(&plan, key) &&
                                                        key_suits(key, &plan, view->browser);
            if (is_next && i == cursor)
                list_jump(&menu->list, menu->items.count);
            if (is_next)
                menu_add_check(menu, key->name, key->help, i, place < plan.key_count);
        }
    }
    row_plan_deinit(&plan);
}

static bool accept_sort(void *view, const char *text, struct error *error)
{
    struct question usual = *question_of(view);
    if (*text || !usual.fields)
        return report_view_set(view, "sort", *text ? text : "+", error);
    /* Beside chosen columns, the usual keys hold only if they are named. */
    struct row_plan plan;
    usual.sort = usual.fields = NULL;
    bool fits = screen_plan_init(&plan, &usual, report_of(view)->view.browser, error) &&
                report_view_set(view, "sort", plan.sort, error);
    row_plan_deinit(&plan);
    return fits;
}

static void offer_keys(void *view, struct completions *completions)
{
    struct row_plan plan = present_plan(view);
    const struct sort_key *key;
    for (size_t i = 0; (key = sort_key_at(i)); i++)
        if (key_suits(key, &plan, report_of(view)->view.browser))
            completions_offer(completions, key->name);
    row_plan_deinit(&plan);
}

static void ask_sort(struct view *view, int value UNUSED)
{
    struct row_plan plan = present_plan(view);
    char *names = key_names(&plan, NULL);
    browser_prompt(view->browser, &(struct prompt_request){.label = "Sort keys: ",
                                                           .initial = names,
                                                           .accept = accept_sort,
                                                           .complete = offer_keys,
                                                           .context = view});
    free(names);
    row_plan_deinit(&plan);
}

static unsigned shown_metrics(const struct report_view *view)
{
    unsigned shown = 0;
    vec_each (column, &view->sheet->columns)
        if (column->name.kind == SHEET_METRIC && column->name.member < 0)
            shown |= 1U << column->name.metric;
    return shown;
}

static void flip_metric(void *context, int metric)
{
    struct report_view *view = context;
    struct row_plan plan = present_plan(context);
    struct text fields = {0};
    view->ticked_metrics ^= 1U << metric;
    for (int i = 0; i < METRICS; i++)
        if (view->ticked_metrics >> i & 1)
            text_printf(&fields, "%s%s", fields.length ? "," : "", metrics[i].name);
    char *keys = key_names(&plan, NULL);
    struct error never;
    browser_set(view->view.browser, "sort", keys, &never);
    if (metrics[metric].needs_children && !plan.children)
        question_of(view)->children = CHOICE_YES;
    row_plan_deinit(&plan);
    set(view, "fields", text_string(&fields));
    text_deinit(&fields);
    free(keys);
}

static void show_column_menu(struct view *base, int value UNUSED)
{
    struct report_view *view = report_of(base);
    if (!view->sheet || base->browser->scene->is_diff) {
        browser_say(base->browser, "These columns are fixed");
        return;
    }
    view->ticked_metrics = shown_metrics(view);
    struct menu *menu = browser_menu(base->browser, "Columns", flip_metric, view);
    for (int i = 0; i < METRICS; i++)
        if (report_offers_metric(base->browser, &metrics[i]))
            menu_add_check(menu, metrics[i].name, metrics[i].help, i,
                           view->ticked_metrics >> i & 1);
}

static void step_order(struct view *base, int step)
{
    struct report_view *view = report_of(base);
    if (!view->sheet)
        return;
    size_t count = view->sheet->columns.count;
    size_t index = view->sheet->order_column;
    do
        index = (index + count + step) % count;
    while (!column_can_order(&view->sheet->columns.items[index]));
    report_view_order_by(view, &view->sheet->columns.items[index]);
}

static bool is_by_children(struct view *view)
{
    const struct sheet *sheet = report_of(view)->sheet;
    return sheet && sheet->plan.lead.metric && sheet->plan.lead.metric->needs_children;
}

static bool could_be_by_children(struct view *view)
{
    const struct sheet *sheet = report_of(view)->sheet;
    return sheet && sheet->plan.children && !is_by_children(view);
}

/* Waiting needs the room for its own keys. */
static bool offers_children(struct view *view)
{
    return could_be_by_children(view) && !scene_event(view->browser->scene)->is_derived;
}

static void toggle_order(struct view *view, int value UNUSED)
{
    if (is_by_children(view) || could_be_by_children(view))
        set(view, "order-by",
            metrics[is_by_children(view) ? METRIC_OVERHEAD : METRIC_CHILDREN].name);
    else
        browser_say(view->browser, "These rows have no Children");
}

static void invert(struct view *view, int value UNUSED)
{
    const struct sheet *sheet = report_of(view)->sheet;
    enum chain_order *order = &question_of(view)->chains.order;
    bool is_own_code = sheet && sheet->source->own;
    if (is_own_code && *order == ORDER_CALLER) {
        *order = ORDER_UNSET;
        browser_say(view->browser, "Rows unfold to their library calls");
        apply(view);
        return;
    }
    bool to_callees = is_own_code ? *order == ORDER_CALLEE : *order != ORDER_CALLER;
    browser_say(view->browser, "Rows unfold to their %s", to_callees ? "callees" : "callers");
    set(view, "inverted", to_callees ? "yes" : "no");
}

static void toggle_hierarchy(struct view *view, int value UNUSED)
{
    set(view, "hierarchy", question_of(view)->hierarchy ? "no" : "yes");
}

static void toggle_packages(struct view *view, int value UNUSED)
{
    static const char keys[] = "package,symbol";
    struct question *question = question_of(view);
    question->hierarchy = !question->sort || strcmp(question->sort, keys);
    question->sort = question->hierarchy ? keys : NULL;
    apply(view);
}

static bool is_in_group(struct view *view)
{
    const struct scene *scene = view->browser->scene;
    return !scene->is_diff && scene->profile->events[scene_event(scene)->leader].members > 1;
}

static void toggle_group(struct view *view, int value UNUSED)
{
    if (!is_in_group(view)) {
        browser_say(view->browser, "This event is in no group");
        return;
    }
    set(view, "group", question_of(view)->grouping == GROUP_NONE ? "yes" : "no");
}

static bool has_other_modes(struct view *view)
{
    return report_mode_is_possible(view->browser, ROWS_OF_BRANCHES) ||
           report_mode_is_possible(view->browser, ROWS_OF_ACCESSES);
}

static void next_mode(struct view *view, int value UNUSED)
{
    static const char *const names[] = {[ROWS_OF_SAMPLES] = "samples",
                                        [ROWS_OF_BRANCHES] = "branches",
                                        [ROWS_OF_ACCESSES] = "memory accesses"};
    if (question_of(view)->branch_history) {
        browser_say(view->browser, "For other rows, start without --branch-history");
        return;
    }
    if (!has_other_modes(view)) {
        browser_say(view->browser,
                    "For branches: perf record -b COMMAND. For memory: perf mem record COMMAND");
        return;
    }
    struct row_plan plan = present_plan(view);
    enum row_mode mode = plan.mode;
    row_plan_deinit(&plan);
    do
        mode = (mode + 1) % ARRAY_SIZE(names);
    while (!report_mode_is_possible(view->browser, mode));
    question_set_mode(question_of(view), mode);
    bool lacks_weights =
        mode == ROWS_OF_ACCESSES && !view->browser->profile->options.period_from_weight;
    browser_say(view->browser, "Rows of %s%s", names[mode],
                lacks_weights ? "; start with --mem-mode to weigh their shares by latency" : "");
    apply(view);
}

static const struct action rows[] = {
    {"sort-keys", "choose the sort keys: what makes a row", show_key_menu, -1, .hint = "sort"},
    {"sort", "type the sort keys, as for --sort", .run = ask_sort},
    {"columns", "choose the columns of numbers", show_column_menu, .hint = "columns",
     .hint_rank = 3},
    {"previous-column", "order the rows by the column to the left", step_order, .value = -1},
    {"next-column", "order the rows by the column to the right", step_order, 1, .hint = "order",
     .hint_rank = 3},
    {"by-children", "order the rows by Children, or by Self again", toggle_order,
     .hint = "by Children", .hint_rank = -1, .is_useful = offers_children},
    {"invert", "unfold rows to their callees, or callers", invert, .hint = "invert",
     .hint_rank = 2},
    {"hierarchy", "give each sort key a level, or stop doing so", toggle_hierarchy,
     .hint = "hierarchy", .hint_rank = 3},
    {"packages", "group by crate, package or namespace, or stop", toggle_packages,
     .hint = "packages", .hint_rank = 3},
    {"mode", "rows of samples, branches or memory accesses", next_mode, .hint = "mode",
     .hint_rank = -1, .is_useful = has_other_modes},
    {"group", "show or hide the group's other events", toggle_group, .hint = "group",
     .hint_rank = 2, .is_useful = is_in_group},
    {0},
};

const struct action_table report_actions = {"report", "Report", rows};
