#include "browser/shell/filtering.h"

#include "browser/shell/explore.h"
#include "browser/shell/tabs.h"
#include "model/filter/misses.h"
#include "model/rows/events.h"

struct scene_query {
    struct explorer *explorer;
    struct profile *profile;
    struct filters filters;
    struct selection_request request;
    uint32_t event;
    struct scene *scene;
    struct filters known; /* those of the last scene, whose misses have been told */
    bool is_partial, is_diff;
    struct text misses;
};

static void find_misses(struct scene_query *query, struct job *job)
{
    const struct selection *selection = query->scene->selection;
    vec_each (filter, &selection->filters.list)
        if (!filters_hold(&query->known, filter->kind, filter->value) &&
            selection_describe_misses(selection, filter, job, &query->misses))
            return;
}

static void run_scene_query(void *data, struct job *job)
{
    struct scene_query *query = data;
    query->scene = scene_create(query->profile, &query->request, query->event, query->is_diff, job);
    if (query->scene && !query->is_partial)
        find_misses(query, job);
}

static void finish_scene_query(void *data)
{
    struct scene_query *query = data;
    struct explorer *explorer = query->explorer;
    scene_release(explorer->browser.scene);
    explorer->browser.scene = scene_hold(query->scene);
    if (explorer->browser.view == &explorer->placeholder)
        explorer_create_views(explorer);
    if (query->misses.length)
        browser_warn(&explorer->browser, "%s", text_string(&query->misses));
    explorer_refresh_views(explorer);
}

static void destroy_scene_query(void *data)
{
    struct scene_query *query = data;
    scene_release(query->scene);
    filters_deinit(&query->filters);
    filters_deinit(&query->known);
    text_deinit(&query->misses);
    free(query);
}

struct selection_request explorer_selection_request(const struct explorer *explorer,
                                                    const struct filters *filters)
{
    struct selection_request request = question_selection(&explorer->browser.question);
    request.filters = filters;
    request.sample_mask = explorer->sample_mask;
    return request;
}

void explorer_refocus(struct explorer *explorer)
{
    static const struct task_class class = {run_scene_query, finish_scene_query,
                                            destroy_scene_query};
    struct scene_query *query = NEW(struct scene_query, 1);
    *query = (struct scene_query){.explorer = explorer,
                                  .profile = explorer->browser.profile,
                                  .filters = filters_copy(&explorer->browser.question.filters),
                                  .request = explorer_selection_request(explorer, &query->filters),
                                  .event = explorer->browser.event};
    query->is_partial =
        explorer->browser.is_partial || (explorer->browser.is_live && !explorer->browser.scene);
    query->is_diff = explorer->browser.question.is_diff;
    if (explorer->browser.scene)
        query->known = filters_copy(&explorer->browser.scene->selection->filters);
    task_start(explorer->browser.loop.queries, explorer, &class, query);
}

void explorer_remember_question(struct explorer *explorer)
{
    vec_push(&explorer->steps, {.selected = explorer->browser.selected,
                                .question = question_copy(&explorer->browser.question)});
}

void explorer_drop_step(struct explorer *explorer, size_t index)
{
    struct step *step = &explorer->steps.items[index];
    question_deinit(&step->question);
    memmove(step, step + 1, (--explorer->steps.count - index) * sizeof *step);
}

void explorer_undo_step(struct explorer *explorer)
{
    struct step *step = vec_last(&explorer->steps);
    const struct view_class *view = step->view;
    if (view || step->event_plus_one || step->changes_keys)
        explorer->browser.selected = step->selected;
    if (step->event_plus_one && step->event_plus_one <= explorer->browser.profile->event_count)
        explorer->browser.event = step->event_plus_one - 1;
    if (step_changed_question(step)) {
        /* The other settings have keys of their own, and stay. */
        struct question undone = explorer->browser.question;
        explorer->browser.question.filters = step->question.filters;
        explorer->browser.question.search = step->question.search;
        if (step->changes_keys) {
            explorer->browser.question.sort = step->question.sort;
            explorer->browser.question.fields = step->question.fields;
            explorer->browser.question.order_by = step->question.order_by;
        }
        step->question = undone;
        explorer_refocus(explorer);
    }
    explorer_drop_step(explorer, explorer->steps.count - 1);
    if (view)
        explorer_switch(explorer, view);
}

void explorer_push_filter(struct browser *browser, enum filter_kind kind, const char *value)
{
    struct explorer *explorer = explorer_of(browser);
    struct error error;
    if (filters_hold(&browser->question.filters, kind, value ?: "")) {
        browser_say(browser, "That filter is on already");
        return;
    }
    explorer_remember_question(explorer);
    if (filters_push(&explorer->browser.question.filters, kind, value, &error)) {
        explorer_refocus(explorer);
    } else {
        explorer_drop_step(explorer, explorer->steps.count - 1);
        browser_warn(browser, "%s", error.message);
    }
}

_Static_assert(FILTER_KINDS <= 64, "a leap has a bit for each kind");

static bool filters_after_leap(struct filters *filters, const struct leap *leap,
                               struct error *error)
{
    for (int kind = 0; kind < FILTER_KINDS; kind++)
        if (leap->dropped >> kind & 1)
            filters_remove_kind(filters, kind);
    for (size_t i = 0; i < ARRAY_SIZE(leap->added); i++) {
        const char *value = leap->added[i].value;
        if (value && !filters_hold(filters, leap->added[i].kind, value) &&
            !filters_push(filters, leap->added[i].kind, value, error))
            return false;
    }
    return true;
}

bool explorer_leap(struct browser *browser, const struct leap *leap)
{
    struct explorer *explorer = explorer_of(browser);
    struct error error;
    struct filters filters = filters_copy(&browser->question.filters);
    uint32_t event =
        leap->event ? event_named(browser->profile, leap->event, &error) : browser->event;
    if (event == NO_ID || !filters_after_leap(&filters, leap, &error)) {
        browser_warn(browser, "%s", error.message);
        filters_deinit(&filters);
        return false;
    }
    const struct view_class *left = browser->view->class;
    const struct view_class *wanted = leap->view ? explorer_view_named(leap->view) : left;
    if (!leap->adjusts || !explorer->steps.count || !vec_last(&explorer->steps)->adjusts) {
        explorer_remember_question(explorer);
        struct step *step = vec_last(&explorer->steps);
        step->view = wanted == left ? NULL : left;
        step->event_plus_one = event == browser->event ? 0 : browser->event + 1;
        step->adjusts = leap->adjusts;
        step->changes_keys = leap->sort;
    }
    if (leap->sort && browser_set(browser, "sort", leap->sort, &error))
        browser->question.fields = browser->question.order_by = NULL;
    filters_deinit(&browser->question.filters);
    browser->question.filters = filters;
    browser->event = event;
    if (leap->event || leap->sort)
        question_set_search(&browser->question, "");
    explorer_refocus(explorer);
    if (wanted != left)
        explorer_switch(explorer, wanted);
    return true;
}

void explorer_note_settled(struct explorer *explorer)
{
    question_deinit(&explorer->settled_question);
    explorer->settled_question = question_copy(&explorer->browser.question);
    explorer->settled_event = explorer->browser.event;
    explorer->settled_steps = explorer->steps.count;
    explorer->settled_view =
        explorer->browser.view == &explorer->placeholder ? NULL : explorer->browser.view->class;
}

void explorer_cancel_queries(struct explorer *explorer)
{
    task_cancel(explorer->browser.loop.queries, explorer);
    task_cancel(explorer->browser.loop.queries, explorer->browser.view);
    while (explorer->steps.count > explorer->settled_steps)
        explorer_undo_step(explorer);
    /* The rows on screen must not stand under breadcrumbs that they do not obey. */
    struct question *question = &explorer->browser.question;
    const struct question *settled = &explorer->settled_question;
    bool is_same_scene = filters_equal(&question->filters, &settled->filters) &&
                         question->inlines == settled->inlines &&
                         question->roots == settled->roots &&
                         explorer->browser.event == explorer->settled_event;
    question_deinit(question);
    *question = question_copy(settled);
    explorer->browser.event = explorer->settled_event;
    if (!is_same_scene)
        explorer_refocus(explorer);
    if (explorer->browser.view->class != explorer->settled_view)
        explorer_switch(explorer, explorer->settled_view);
    browser_say(&explorer->browser, "Cancelled");
}
