#include "browser/shell/filtering.h"

#include "browser/shell/tabs.h"
#include "model/filter/misses.h"

struct scene_query {
    struct explorer *explorer;
    struct profile *profile;
    struct filters filters;
    struct selection_request request;
    uint32_t event;
    struct scene *scene;
    struct filters known; /* those of the last scene, whose misses have been told */
    bool is_partial;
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
    query->scene = scene_create(query->profile, &query->request, query->event,
                                query->explorer->browser.request->is_diff, job);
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
    return (struct selection_request){
        .filters = filters,
        .inlines = explorer->browser.lens.inlines,
        .inlines_in_dumps_only = explorer->browser.lens.inlines_in_dumps_only,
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
                                  .filters = filters_copy(&explorer->browser.lens.filters),
                                  .request = explorer_selection_request(explorer, &query->filters),
                                  .event = explorer->browser.lens.event};
    query->is_partial = explorer->browser.is_partial;
    if (explorer->browser.scene)
        query->known = filters_copy(&explorer->browser.scene->selection->filters);
    task_start(explorer->browser.loop.queries, explorer, &class, query);
}

void explorer_remember_lens(struct explorer *explorer)
{
    vec_push(&explorer->steps,
             {.selected = explorer->browser.selected, .lens = lens_copy(&explorer->browser.lens)});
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
        struct lens undone = explorer->browser.lens;
        explorer->browser.lens.filters = step->lens.filters;
        explorer->browser.lens.search = step->lens.search;
        step->lens = undone;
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
    if (filters_hold(&browser->lens.filters, kind, value ?: "")) {
        browser_say(browser, "That filter is on already");
        return;
    }
    explorer_remember_lens(explorer);
    if (filters_push(&explorer->browser.lens.filters, kind, value, &error)) {
        explorer_refocus(explorer);
    } else {
        explorer_drop_step(explorer, explorer->steps.count - 1);
        browser_warn(browser, "%s", error.message);
    }
}

void explorer_note_settled(struct explorer *explorer)
{
    lens_deinit(&explorer->settled_lens);
    explorer->settled_lens = lens_copy(&explorer->browser.lens);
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
    if (!lens_equal(&explorer->browser.lens, &explorer->settled_lens)) {
        lens_deinit(&explorer->browser.lens);
        explorer->browser.lens = lens_copy(&explorer->settled_lens);
        explorer_refocus(explorer);
    }
    if (explorer->browser.view->class != explorer->settled_view)
        explorer_switch(explorer, explorer->settled_view);
    browser_say(&explorer->browser, "Cancelled");
}
