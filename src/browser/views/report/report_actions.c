/* The Report view's own keys: what makes a row, which columns it has, and their order. */
#include "browser/views/report/report_view.h"

static struct report_view *report_of(void *view)
{
    return view;
}

static struct report_settings *settings_of(void *view)
{
    return report_of(view)->view.browser->report;
}

static void apply(struct view *view)
{
    struct error error;
    if (!report_view_apply(report_of(view), &error))
        browser_warn(view->browser, "%s", error.message);
}

static void replace(char **setting, char *value)
{
    free(*setting);
    *setting = value;
}

/* The plan of the newest settings, which the rows on screen may not have caught up with. */
static struct report_plan present_plan(struct view *view)
{
    struct report_plan plan;
    struct error error;
    report_settings_plan(settings_of(view), view->browser, &plan, &error);
    return plan;
}

static bool plan_has_key(const struct report_plan *plan, const struct sort_key *key)
{
    for (size_t i = 0; i < plan->key_count; i++)
        if (plan->keys[i] == key)
            return true;
    return false;
}

/* The names of the plan's keys, with FLIPPED added or left out. */
static char *key_names(const struct report_plan *plan, const struct sort_key *flipped)
{
    struct text names = {0};
    for (size_t i = 0; i < plan->key_count; i++)
        if (plan->keys[i] != flipped)
            text_printf(&names, "%s%s", names.length ? "," : "", plan->keys[i]->name);
    if (flipped && !plan_has_key(plan, flipped))
        text_printf(&names, "%s%s", names.length ? "," : "", flipped->name);
    return text_take(&names);
}

static void show_key_menu(struct view *view, int cursor);

static void flip_key(void *view, int index)
{
    struct report_plan plan = present_plan(view);
    struct error error;
    replace(&settings_of(view)->sort, key_names(&plan, sort_key_at(index)));
    report_plan_deinit(&plan);
    if (report_view_apply(view, &error))
        return;
    show_key_menu(view, index);
    browser_warn(report_of(view)->view.browser, "%s", error.message);
}

static bool key_suits(const struct sort_key *key, const struct report_plan *plan,
                      const struct profile *profile)
{
    for (const struct sort_key *memory = memory_keys; memory->name; memory++)
        if (memory == key && !report_mode_is_possible(profile, REPORT_MEMORY))
            return false;
    return key->level != (plan->style.mode == REPORT_BRANCHES ? KEY_SAMPLE : KEY_BRANCH);
}

/* The keys in use come first. */
static void show_key_menu(struct view *view, int cursor)
{
    struct report_plan plan = present_plan(view);
    struct menu *menu = browser_menu(view->browser, "A row for each", flip_key, view);
    const struct sort_key *key;
    for (size_t place = 0; place <= plan.key_count; place++) {
        for (int i = 0; (key = sort_key_at(i)); i++) {
            bool is_next =
                place < plan.key_count
                    ? key == plan.keys[place]
                    : !plan_has_key(&plan, key) && key_suits(key, &plan, view->browser->profile);
            if (is_next && i == cursor)
                list_jump(&menu->list, menu->items.count);
            if (is_next)
                menu_add_check(menu, key->name, key->help, i, place < plan.key_count);
        }
    }
    report_plan_deinit(&plan);
}

static bool accept_sort(void *view, const char *text, struct error *error)
{
    replace(&settings_of(view)->sort, *text ? xstrdup(text) : NULL);
    return report_view_apply(view, error);
}

static void offer_keys(void *view, struct completions *completions)
{
    struct report_plan plan = present_plan(view);
    const struct sort_key *key;
    for (size_t i = 0; (key = sort_key_at(i)); i++)
        if (key_suits(key, &plan, report_of(view)->view.browser->profile))
            completions_offer(completions, key->name);
    report_plan_deinit(&plan);
}

static void ask_sort(struct view *view, int value UNUSED)
{
    struct report_plan plan = present_plan(view);
    char *names = key_names(&plan, NULL);
    browser_prompt(view->browser, &(struct prompt_request){.label = "Sort keys: ",
                                                           .initial = names,
                                                           .accept = accept_sort,
                                                           .complete = offer_keys,
                                                           .context = view});
    free(names);
    report_plan_deinit(&plan);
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
    struct report_settings *settings = settings_of(view);
    struct report_plan plan = present_plan(context);
    struct text fields = {0};
    view->ticked_metrics ^= 1U << metric;
    for (int i = 0; i < METRICS; i++)
        if (view->ticked_metrics >> i & 1)
            text_printf(&fields, "%s%s", fields.length ? "," : "", metrics[i].name);
    replace(&settings->sort, key_names(&plan, NULL));
    replace(&settings->fields, text_take(&fields));
    settings->no_children &= !metrics[metric].needs_children;
    report_plan_deinit(&plan);
    apply(context);
}

static void show_column_menu(struct view *base, int value UNUSED)
{
    struct report_view *view = report_of(base);
    const struct profile_event *event = scene_event(base->browser->scene);
    if (!view->sheet || base->browser->scene->is_diff) {
        browser_say(base->browser, "These columns are fixed");
        return;
    }
    view->ticked_metrics = shown_metrics(view);
    struct menu *menu = browser_menu(base->browser, "Columns", flip_metric, view);
    for (int i = 0; i < METRICS; i++)
        if ((metrics[i].unit != UNIT_TIME || event->counts_nanoseconds) &&
            (!metrics[i].needs_children || event->has_stacks))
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

static void invert(struct view *view, int value UNUSED)
{
    settings_of(view)->toward_callees ^= true;
    browser_say(view->browser, "Rows unfold to their %s",
                settings_of(view)->toward_callees ? "callees" : "callers");
    apply(view);
}

static void toggle_hierarchy(struct view *view, int value UNUSED)
{
    settings_of(view)->hierarchy ^= true;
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
    settings_of(view)->no_group ^= true;
    apply(view);
}

static bool has_other_modes(struct view *view)
{
    return report_mode_is_possible(view->browser->profile, REPORT_BRANCHES) ||
           report_mode_is_possible(view->browser->profile, REPORT_MEMORY);
}

static void next_mode(struct view *view, int value UNUSED)
{
    static const char *const names[] = {[REPORT_SAMPLES] = "samples",
                                        [REPORT_BRANCHES] = "branches",
                                        [REPORT_MEMORY] = "memory accesses"};
    if (!has_other_modes(view)) {
        browser_say(view->browser,
                    "For branches: perf record -b COMMAND. For memory: perf mem record COMMAND");
        return;
    }
    struct report_plan plan = present_plan(view);
    enum report_mode mode = plan.style.mode;
    report_plan_deinit(&plan);
    do
        mode = (mode + 1) % ARRAY_SIZE(names);
    while (!report_mode_is_possible(view->browser->profile, mode));
    settings_of(view)->mode = mode;
    replace(&settings_of(view)->sort, NULL);
    replace(&settings_of(view)->fields, NULL);
    bool lacks_weights =
        mode == REPORT_MEMORY && !view->browser->profile->options.period_from_weight;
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
    {"invert", "unfold rows to their callees, or callers", invert, .hint = "invert",
     .hint_rank = 2},
    {"hierarchy", "give each sort key a level, or stop doing so", toggle_hierarchy,
     .hint = "hierarchy", .hint_rank = 3},
    {"mode", "rows of samples, branches or memory accesses", next_mode, .hint = "mode",
     .hint_rank = -1, .is_useful = has_other_modes},
    {"group", "show or hide the group's other events", toggle_group, .hint = "group",
     .hint_rank = 2, .is_useful = is_in_group},
    {0},
};

const struct action_table report_actions = {"report", "Report", rows};
