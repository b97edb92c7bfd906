#include "browser/shell/thread_zoom.h"

#include "browser/shell/explorer.h"
#include "model/rows/thread_costs.h"

enum { LISTED_THREADS = 1000 };

struct thread_query {
    struct view *view;
    struct scene *scene;
    struct sample_origin origin;
    thread_costs threads;
};

static void run_query(void *data, struct job *job)
{
    struct thread_query *query = data;
    const struct selection *selection = query->scene->selection;
    struct series series = {query->scene->series.event, NO_ID};
    struct sample_match match = sample_origin_match(&query->origin);
    uint8_t *buckets = matching_buckets(selection, series, &match, job);
    if (buckets)
        query->threads = thread_costs_of(selection, series, buckets);
    free(buckets);
}

static void zoom(void *view, int tid)
{
    struct browser *browser = ((struct view *)view)->browser;
    if (tid < 0) {
        browser_say(browser, "These samples name no thread");
        return;
    }
    char *value = xasprintf("%d", tid);
    browser_push_filter(browser, FILTER_TID, value);
    free(value);
}

static void finish_query(void *data)
{
    struct thread_query *query = data;
    struct browser *browser = query->view->browser;
    if (query->threads.count < 2) {
        if (query->threads.count)
            zoom(query->view, query->threads.items[0].tid);
        return;
    }
    if (browser->dialog)
        return;
    struct menu *menu = browser_menu(browser, "Zoom to which thread?", zoom, query->view);
    uint64_t total = 0;
    vec_each (thread, &query->threads)
        total += thread->period;
    for (size_t i = 0; i < MIN(query->threads.count, LISTED_THREADS); i++) {
        const struct thread_cost *thread = &query->threads.items[i];
        char *label =
            xasprintf("%s %d", profile_string(browser->profile, thread->comm), thread->tid);
        char *note = xasprintf("%5.1f%% of this row", percent_of(thread->period, total));
        menu_add(menu, label, note, thread->tid);
        free(note);
        free(label);
    }
}

static void destroy_query(void *data)
{
    struct thread_query *query = data;
    scene_release(query->scene);
    sample_origin_deinit(&query->origin);
    vec_deinit(&query->threads);
    free(query);
}

void zoom_to_thread(struct view *view)
{
    static const struct task_class class = {run_query, finish_query, destroy_query};
    struct browser *browser = view->browser;
    if (browser->selected.context != NO_ID) {
        zoom(view, browser->profile->contexts[browser->selected.context].tid);
        return;
    }
    struct thread_query *query = NEW(struct thread_query, 1);
    query->view = view;
    query->scene = scene_hold(browser->scene);
    if (view->class->samples_behind)
        view->class->samples_behind(view, &query->origin);
    else if (browser->selected.function != NO_ID)
        vec_push(&query->origin.path, browser->selected.function);
    view_query(view, &class, query);
}
