#include "browser/shell/wait_actions.h"

#include "browser/kit/format.h"
#include "browser/shell/view_list.h"

void cursor_waits_init(struct cursor_waits *waits, struct view *view)
{
    struct browser *browser = view->browser;
    *waits = (struct cursor_waits){scene_hold(browser->scene)};
    if (view->class->samples_behind)
        view->class->samples_behind(view, &waits->origin);
    else if (browser->selected.function != NO_ID)
        vec_push(&waits->origin.path, browser->selected.function);
    waits->question = (struct wait_question){
        browser->scene->selection, browser->scene->series, sample_origin_match(&waits->origin),
        waits->origin.path.count ? browser->selected.function : NO_ID, view->class == &report_view};
}

void cursor_waits_deinit(struct cursor_waits *waits)
{
    wait_summary_deinit(&waits->summary);
    sample_origin_deinit(&waits->origin);
    scene_release(waits->scene);
}

static bool shows(const struct browser *browser, enum wait_event event)
{
    const struct profile_event *shown = &browser->profile->events[browser->event];
    return shown->is_derived && !strcmp(shown->name, wait_event_names[event]);
}

static bool has_event(const struct browser *browser, enum wait_event event)
{
    const struct waits *waits = profile_waits(browser->profile, browser->profile->input_count - 1);
    return waits && waits->has_event[event];
}

static bool lacks_event(struct browser *browser, enum wait_event event)
{
    if (!has_event(browser, event))
        browser_say(browser, "This recording cannot tell. Make one with perfdrill record --wall%s",
                    has_event(browser, WAIT_WALL) ? ", as root" : "");
    return !has_event(browser, event);
}

/* From a wait to its wakers */

static const uint64_t choosers_of_waits =
    FILTER_BIT(SYMBOL) | FILTER_BIT(FOCUS) | FILTER_BIT(WOKEN_BY) | FILTER_BIT(STATE) |
    FILTER_BIT(TID) | FILTER_BIT(PID) | FILTER_BIT(COMM) | FILTER_BIT(DSO) | FILTER_BIT(SPAN) |
    FILTER_BIT(SLOWER) | FILTER_BIT(UP_TO);

struct wakers_query {
    struct view *view;
    struct cursor_waits waits;
    struct next_wait next;
};

static void run_query(void *data, struct job *job)
{
    struct wakers_query *query = data;
    wait_summary_init(&query->waits.summary, &query->waits.question, job);
    if (query->waits.summary.is_of_wakers)
        query->next = next_wait_of(&query->waits.summary, &query->waits.question, job);
}

static char *label_of(const struct profile *profile, function_id function)
{
    struct text label = {0};
    if (function != NO_ID)
        function_label(profile_function(profile, function), &label);
    return function == NO_ID ? NULL : text_take(&label);
}

/* Only a view of stacks can show wakers. */
static const char *view_for_stacks(const struct view *view)
{
    return view->class == &tree_view || view->class == &flame_view ? NULL : report_view.name;
}

static void go_to_wakers(struct view *view, const struct cursor_waits *waits)
{
    struct browser *browser = view->browser;
    const struct wait_summary *summary = &waits->summary;
    char *label = label_of(browser->profile, waits->question.function);
    if (summary->others.count) {
        browser_leap(
            browser,
            &(struct leap){view_for_stacks(view), wait_event_names[WAIT_WAKERS],
                           .added = {{summary->is_of_self ? FILTER_SYMBOL : FILTER_FOCUS, label}}});
        browser_select(browser, summary->others.items->function);
    } else if (summary->in[STATE_SLEEPING] || summary->in[STATE_DISK]) {
        browser_say(
            browser,
            "No recorded thread ended these waits: a timer, a device or another program did");
    } else {
        browser_say(browser, "This did not sleep, so nobody woke it");
    }
    free(label);
}

static void go_on(struct view *view, struct next_wait next)
{
    struct browser *browser = view->browser;
    char *label = label_of(browser->profile, next.function);
    char *tid = next.tid > 0 ? xasprintf("%d", next.tid) : NULL;
    const char *comm =
        !tid && !label && next.comm != NO_ID ? profile_string(browser->profile, next.comm) : NULL;
    browser_leap(browser,
                 &(struct leap){view_for_stacks(view),
                                wait_event_names[label ? WAIT_WAKERS : WAIT_WALL],
                                choosers_of_waits,
                                {{FILTER_TID, tid}, {FILTER_COMM, comm}, {FILTER_FOCUS, label}}});
    browser_select(browser, NO_ID);
    if (!label)
        browser_say(browser,
                    "The chain ends here: this waker hardly waited for others. This is its time");
    free(tid);
    free(label);
}

static void finish_query(void *data)
{
    struct wakers_query *query = data;
    if (!view_is_on_screen(query->view) || query->view->browser->scene != query->waits.scene ||
        query->view->browser->dialog)
        return;
    if (query->waits.summary.is_of_wakers && query->waits.summary.woken)
        go_on(query->view, query->next);
    else
        go_to_wakers(query->view, &query->waits);
}

static void destroy_query(void *data)
{
    cursor_waits_deinit(&((struct wakers_query *)data)->waits);
    free(data);
}

static void follow_wakers(struct view *view, int value UNUSED)
{
    static const struct task_class class = {run_query, finish_query, destroy_query};
    if (lacks_event(view->browser, WAIT_WAKERS))
        return;
    if (!scene_event(view->browser->scene)->is_derived) {
        browser_leap(view->browser,
                     &(struct leap){view_for_stacks(view), wait_event_names[WAIT_WAKERS]});
        return;
    }
    struct wakers_query *query = NEW(struct wakers_query, 1);
    query->view = view;
    cursor_waits_init(&query->waits, view);
    view_query(view, &class, query);
}

static bool has_wakers(struct view *view)
{
    return view->class->function_keys && has_event(view->browser, WAIT_WAKERS) &&
           scene_event(view->browser->scene)->is_derived;
}

/* The others */

static void toggle_path(struct view *view, int value UNUSED)
{
    struct browser *browser = view->browser;
    bool is_on = shows(browser, WAIT_PATH);
    if (lacks_event(browser, WAIT_PATH))
        return;
    struct leap leap = {.event = wait_event_names[is_on ? WAIT_WALL : WAIT_PATH],
                        .dropped = is_on ? FILTER_BIT(PATH_OF) : 0};
    if (shows(browser, WAIT_WAKERS))
        leap.dropped = FILTER_BIT(SYMBOL) | FILTER_BIT(FOCUS) | FILTER_BIT(TID);
    /* One thread's part of the command's path would be mostly gaps: its own path is meant. */
    char *tid = NULL;
    vec_each (filter, &browser->question.filters.list)
        if (filter->kind == FILTER_TID && !is_on && !tid && !leap.dropped &&
            !filter->value[strspn(filter->value, "0123456789")])
            tid = xstrdup(filter->value);
    leap.dropped |= tid ? FILTER_BIT(TID) | FILTER_BIT(PATH_OF) : 0;
    leap.added[0].kind = FILTER_PATH_OF;
    leap.added[0].value = tid;
    if (browser_leap(browser, &leap) && view->class == &report_view)
        browser_select(browser, NO_ID);
    free(tid);
}

static bool could_show_path(struct view *view)
{
    return view->class->function_keys && has_event(view->browser, WAIT_PATH) &&
           !shows(view->browser, WAIT_PATH);
}

static bool hides_idle(const struct browser *browser)
{
    return filters_have(&browser->question.filters, FILTER_NOT_IDLE);
}

static size_t count_idle(const struct browser *browser)
{
    const struct waits *waits = profile_waits(browser->profile, browser->profile->input_count - 1);
    size_t count = 0;
    for (size_t i = 0; waits && i < waits->lives.count; i++)
        count += waits->lives.items[i].is_idle;
    return count;
}

static void toggle_idle(struct view *view, int value UNUSED)
{
    struct browser *browser = view->browser;
    size_t count = count_idle(browser);
    if (hides_idle(browser)) {
        browser_leap(browser, &(struct leap){.dropped = FILTER_BIT(NOT_IDLE)});
    } else if (count) {
        browser_leap(browser, &(struct leap){.added = {{FILTER_NOT_IDLE, ""}}});
    } else if (!lacks_event(browser, WAIT_WALL)) {
        browser_say(browser, "No thread is idle: each ran, or was waited for");
    }
}

static bool shows_idle(struct view *view)
{
    const struct browser *browser = view->browser;
    return (shows(browser, WAIT_WALL) || shows(browser, WAIT_WAITING)) &&
           view->class != &spans_view && !filters_have(&browser->question.filters, FILTER_TID) &&
           !hides_idle(browser) && count_idle(browser);
}

static const struct action rows[] = {
    {"wakers", "show who ended these waits, and go on from there", follow_wakers, .hint = "wakers",
     .hint_rank = -3, .is_useful = has_wakers},
    {"critical-path", "show only what the run had to wait for, or all", toggle_path,
     .hint = "critical path", .hint_rank = -2, .is_useful = could_show_path},
    {"hide-idle", "leave out idle threads, or show them again", toggle_idle, .hint = "hide idle",
     .hint_rank = -2, .is_useful = shows_idle},
    {0},
};

const struct action_table wait_actions = {"waiting", "Waiting", rows};
