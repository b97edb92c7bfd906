#include "browser/views/samples/script_queries.h"

#include "browser/views/samples/raw_pane.h"
#include "browser/views/samples/sample_search.h"

enum { PROGRESS_STEP = 1024 };

static struct sample_listing *listing_hold(struct sample_listing *listing)
{
    listing->holders++;
    return listing;
}

void listing_release(struct sample_listing *listing)
{
    if (!listing || --listing->holders)
        return;
    scene_release(listing->scene);
    sample_origin_deinit(&listing->origin);
    sample_list_deinit(&listing->list);
    free(listing);
}

struct query {
    struct script_view *script;
    struct sample_listing *listing;
    size_t row; /* to describe or search from; then the one found, or SIZE_MAX */
    struct sample_pane pane;
    bool is_raw;

    struct pattern search;
    field_set fields;
    bool is_search, forward, wrapped;
};

static struct query *query_of(struct script_view *script, struct sample_listing *listing)
{
    struct query *query = NEW(struct query, 1);
    *query = (struct query){script, listing_hold(listing), .row = script->samples.cursor,
                            .is_raw = script->pane_raw};
    return query;
}

static void destroy_query(void *data)
{
    struct query *query = data;
    listing_release(query->listing);
    sample_pane_deinit(&query->pane);
    if (query->is_search)
        pattern_deinit(&query->search);
    free(query);
}

static void run_list(void *data, struct job *job)
{
    struct query *query = data;
    struct sample_listing *listing = query->listing;
    if (!query->script->formats.profile)
        sample_formats_init(&query->script->formats, listing->scene);
    struct sample_match match = sample_origin_match(&listing->origin);
    sample_list_init(&listing->list, listing->scene->selection, listing->series, &match, job);
}

static void finish_list(void *data)
{
    struct query *query = data;
    struct script_view *script = query->script;
    struct sample_listing *old = script->listing;
    /* The cursor keeps its time when only the filters change. */
    bool keeps_place = old && old->list.count &&
                       (old->origin.serial == query->listing->origin.serial ||
                        !query->listing->origin.description.length);
    const uint64_t *times = query->listing->scene->profile->samples.time;
    uint64_t time = keeps_place ? times[old->list.samples[script->samples.cursor]] : 0;
    bool resumes = script->resumed.time && script->resumed.origin == query->listing->origin.serial;
    size_t height = script->samples.cursor - MIN(script->samples.top, script->samples.cursor);
    time = resumes ? script->resumed.time : time;
    script->resumed.time = 0;
    listing_release(old);
    script->listing = listing_hold(query->listing);
    if (!script->cells.formats)
        sample_cells_init(&script->cells, &script->formats);
    script->pane_focused &= resumes;
    sample_pane_deinit(&script->pane);
    script_view_choose_fields(script);
    script_view_go_to(script, time);
    if (resumes)
        script->samples.top = script->samples.cursor - MIN(height, script->samples.cursor);
}

static const struct task_class list_task = {run_list, finish_list, destroy_query};

static bool is_current(const struct sample_listing *listing, const struct browser *browser,
                       struct series series)
{
    return listing && listing->scene == browser->scene && listing->series.event == series.event &&
           listing->origin.serial == browser->samples.serial;
}

void script_view_list(struct script_view *script)
{
    struct browser *browser = script->view.browser;
    struct series series = browser->scene->series;
    series.event = script->all_events ? NO_ID : series.event;
    if (is_current(script->wanted, browser, series) &&
        (script->wanted == script->listing || view_is_waiting(&script->view))) {
        script_view_describe(script);
        return;
    }
    struct sample_listing *listing = NEW(struct sample_listing, 1);
    *listing = (struct sample_listing){1, scene_hold(browser->scene), series,
                                       .origin = sample_origin_copy(&browser->samples)};
    listing_release(script->wanted);
    script->wanted = listing;
    view_query(&script->view, &list_task, query_of(script, listing));
}

static void run_describe(void *data, UNUSED struct job *job)
{
    struct query *query = data;
    const struct selection *selection = query->listing->scene->selection;
    sample_index sample = query->listing->list.samples[query->row];
    if (query->is_raw)
        raw_pane_init(&query->pane, &query->script->formats, selection->profile, sample);
    else
        sample_pane_init(&query->pane, &query->script->formats, selection, sample);
}

static void finish_describe(void *data)
{
    struct query *query = data;
    struct script_view *script = query->script;
    struct browser *browser = script->view.browser;
    sample_pane_deinit(&script->pane);
    script->pane = query->pane;
    query->pane = (struct sample_pane){0};
    script->pane_rows.top = 0;
    list_jump(&script->pane_rows,
              sample_pane_find(&script->pane, browser->profile, browser->selected.function));
    script_view_select(script);
}

static const struct task_class describe_task = {run_describe, finish_describe, destroy_query};

void script_view_describe(struct script_view *script)
{
    if (script->listing && script->listing->list.count)
        view_query(&script->view, &describe_task, query_of(script, script->listing));
}

static void run_search(void *data, struct job *job)
{
    struct query *query = data;
    const struct sample_list *list = &query->listing->list;
    struct sample_search search;
    sample_search_init(&search, &query->script->formats, query->fields, &query->search);
    job_begin_stage(job, "Searching", list->count);
    size_t row = query->row;
    query->row = SIZE_MAX;
    for (size_t tried = 1; tried <= list->count && !job_cancelled(job); tried++) {
        if (row >= list->count) {
            row = query->forward ? 0 : list->count - 1;
            query->wrapped = true;
        }
        if (sample_search_matches(&search, list->samples[row])) {
            query->row = row;
            break;
        }
        row += query->forward ? 1 : -1;
        if (tried % PROGRESS_STEP == 0)
            job_advance(job, PROGRESS_STEP);
    }
    sample_search_deinit(&search);
}

static void finish_search(void *data)
{
    struct query *query = data;
    struct script_view *script = query->script;
    if (query->listing != script->listing)
        return;
    if (query->row == SIZE_MAX) {
        browser_warn(script->view.browser, "No sample's columns match %s", query->search.text);
        return;
    }
    if (query->wrapped)
        browser_say(script->view.browser, "Went on from the %s", query->forward ? "top" : "bottom");
    list_jump(&script->samples, query->row);
    script_view_describe(script);
}

static const struct task_class search_task = {run_search, finish_search, destroy_query};

void script_view_search(struct script_view *script, bool forward, size_t distance)
{
    if (!script->listing)
        return;
    struct query *query = query_of(script, script->listing);
    query->row = forward ? query->row + distance : query->row - distance;
    query->is_search = true;
    query->forward = forward;
    query->fields = script->columns.fields;
    pattern_init(&query->search, script->search.text);
    view_query(&script->view, &search_task, query);
}

void script_view_go_to(struct script_view *script, uint64_t time)
{
    if (!script->listing)
        return;
    const struct sample_list *list = &script->listing->list;
    const uint64_t *times = script->view.browser->profile->samples.time;
    size_t low = 0;
    for (size_t high = list->count ? list->count - 1 : 0; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (times[list->samples[middle]] < time)
            low = middle + 1;
        else
            high = middle;
    }
    list_jump(&script->samples, low);
    script_view_describe(script);
}
