/* The shared filters: changing them, undoing that, and making the scene that follows. */
#include "browser/shell/explorer.h"
#include "browser/shell/timeline.h"

struct scene_query {
    struct explorer *explorer;
    struct profile *profile;
    struct filters filters;
    struct selection_request request;
    uint32_t event;
    struct scene *scene;
};

struct lens lens_copy(const struct lens *lens)
{
    struct lens copy = *lens;
    copy.filters = filters_copy(&lens->filters);
    copy.search = xstrdup(lens->search);
    return copy;
}

void lens_deinit(struct lens *lens)
{
    filters_deinit(&lens->filters);
    free(lens->search);
    *lens = (struct lens){0};
}

bool filters_remove_kind(struct filters *filters, enum filter_kind kind)
{
    size_t before = filters->list.count;
    for (size_t i = before; i-- > 0;)
        if (filters->list.items[i].kind == kind)
            filters_remove(filters, i);
    return filters->list.count < before;
}

static void run_scene_query(void *data, struct job *job)
{
    struct scene_query *query = data;
    query->scene = scene_create(query->profile, &query->request, query->event,
                                query->explorer->browser.request->is_diff, job);
}

static void finish_scene_query(void *data)
{
    struct scene_query *query = data;
    struct explorer *explorer = query->explorer;
    scene_release(explorer->browser.scene);
    explorer->browser.scene = scene_hold(query->scene);
    if (explorer->view == &explorer->placeholder)
        explorer_create_views(explorer);
    explorer_refresh_views(explorer);
}

static void destroy_scene_query(void *data)
{
    struct scene_query *query = data;
    scene_release(query->scene);
    filters_deinit(&query->filters);
    free(query);
}

struct selection_request explorer_selection_request(const struct explorer *explorer,
                                                    const struct filters *filters)
{
    return (struct selection_request){
        .filters = filters,
        .inlines = explorer->lens.inlines,
        .inlines_in_dumps_only = explorer->lens.inlines_in_dumps_only,
        .max_stack = explorer->browser.request->selection.max_stack,
        .sample_mask = explorer->sample_mask,
        .time_per_input = explorer->browser.request->is_diff,
    };
}

void explorer_refocus(struct explorer *explorer)
{
    static const struct task_class class = {run_scene_query, finish_scene_query,
                                            destroy_scene_query};
    struct scene_query *query = NEW(struct scene_query, 1);
    *query = (struct scene_query){.explorer = explorer,
                                  .profile = explorer->browser.profile,
                                  .filters = filters_copy(&explorer->lens.filters),
                                  .request = explorer_selection_request(explorer, &query->filters),
                                  .event = explorer->lens.event};
    task_start(explorer->loop.queries, explorer, &class, query);
}

void explorer_remember_lens(struct explorer *explorer)
{
    vec_push(&explorer->steps,
             {.selected = explorer->browser.selected, .lens = lens_copy(&explorer->lens)});
}

void explorer_drop_step(struct explorer *explorer, size_t index)
{
    struct step *step = &explorer->steps.items[index];
    lens_deinit(&step->lens);
    memmove(step, step + 1, (--explorer->steps.count - index) * sizeof *step);
}

void explorer_undo_step(struct explorer *explorer)
{
    struct step *step = vec_last(&explorer->steps);
    const struct view_class *view = step->view;
    if (view) {
        explorer->browser.selected = step->selected;
    } else {
        /* The event and the inlines have keys of their own, and stay. */
        struct lens undone = explorer->lens;
        explorer->lens.filters = step->lens.filters;
        explorer->lens.search = step->lens.search;
        step->lens = undone;
        explorer_refocus(explorer);
    }
    explorer_drop_step(explorer, explorer->steps.count - 1);
    if (view)
        explorer_switch(explorer, view);
}

void browser_push_filter(struct browser *browser, enum filter_kind kind, const char *value)
{
    struct explorer *explorer = explorer_of(browser);
    struct error error;
    vec_each (filter, &explorer->lens.filters.list) {
        if (filter->kind == kind && !strcmp(filter->value, value ?: "")) {
            browser_say(browser, "That filter is on already");
            return;
        }
    }
    explorer_remember_lens(explorer);
    if (filters_push(&explorer->lens.filters, kind, value, &error)) {
        explorer_refocus(explorer);
    } else {
        explorer_drop_step(explorer, explorer->steps.count - 1);
        browser_warn(browser, "%s", error.message);
    }
}

const char *browser_search(const struct browser *browser)
{
    return explorer_of(browser)->lens.search;
}

struct cost browser_total(const struct browser *browser, const struct scene *scene)
{
    return selection_total(scene->selection, scene->series, browser->relative);
}

void explorer_note_settled(struct explorer *explorer)
{
    lens_deinit(&explorer->settled_lens);
    explorer->settled_lens = lens_copy(&explorer->lens);
    explorer->settled_steps = explorer->steps.count;
    explorer->settled_view =
        explorer->view == &explorer->placeholder ? NULL : explorer->view->class;
}

static bool lens_equal(const struct lens *a, const struct lens *b)
{
    return filters_equal(&a->filters, &b->filters) && !strcmp(a->search, b->search) &&
           a->event == b->event && a->inlines == b->inlines &&
           a->inlines_in_dumps_only == b->inlines_in_dumps_only;
}

bool filters_equal(const struct filters *a, const struct filters *b)
{
    bool equal = a->list.count == b->list.count;
    for (size_t i = 0; equal && i < a->list.count; i++)
        equal = a->list.items[i].kind == b->list.items[i].kind &&
                !strcmp(a->list.items[i].value, b->list.items[i].value);
    return equal;
}

void explorer_cancel_queries(struct explorer *explorer)
{
    task_cancel(explorer->loop.queries, explorer);
    task_cancel(explorer->loop.queries, explorer->view);
    while (explorer->steps.count > explorer->settled_steps)
        explorer_undo_step(explorer);
    /* The rows on screen must not stand under breadcrumbs that they do not obey. */
    if (!lens_equal(&explorer->lens, &explorer->settled_lens)) {
        lens_deinit(&explorer->lens);
        explorer->lens = lens_copy(&explorer->settled_lens);
        explorer_refocus(explorer);
    }
    if (explorer->view->class != explorer->settled_view)
        explorer_switch(explorer, explorer->settled_view);
    browser_say(&explorer->browser, "Cancelled");
}

void view_query(struct view *view, const struct task_class *class, void *data)
{
    task_start(explorer_of(view->browser)->loop.queries, view, class, data);
}

bool view_is_waiting(const struct view *view)
{
    return task_pending(explorer_of(view->browser)->loop.queries, view);
}

bool view_do_chore(struct view *view, void (*run)(void *data, struct job *job), void *data)
{
    bool is_done = loop_do_chore(&explorer_of(view->browser)->loop, run, data);
    if (!is_done)
        browser_say(view->browser, "Cancelled");
    return is_done;
}
