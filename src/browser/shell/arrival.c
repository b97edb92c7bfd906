#include "browser/shell/arrival.h"

#include "browser/shell/filtering.h"
#include "browser/shell/following.h"
#include "browser/shell/handover.h"
#include "browser/shell/tabs.h"
#include "browser/shell/timeline.h"
#include "model/functions/seek_function.h"
#include "model/rows/events.h"

enum {
    FIRST_ROWS_WAIT_MS = 300,
    /* A live refresh that takes longer shows its progress in place of the rows. */
    NEXT_ROWS_WAIT_MS = 2000,
    PAINT_OVER_MS = 2000,
    PREVIEW_BYTES = 4 << 20,
    /* Below this, the whole file is about as quick. */
    PREVIEW_FROM_BYTES = 24 << 20,
    /* A smaller file can be that large only once it is decompressed. */
    SURELY_SMALL_BYTES = 256 << 10,
};

struct load {
    struct explorer *explorer;
    uint64_t byte_limit;
    char *wanted_function; /* or NULL */
    bool follows_inlines;  /* the preview has inlined functions, and one may be selected */
    bool is_first;
    struct feed *feed; /* instead of a profile */
    struct loaded_profile loaded;
    bool succeeded;
    struct error error;
};

void loaded_profile_deinit(struct loaded_profile *loaded)
{
    if (loaded->profile)
        profile_destroy(loaded->profile);
    free(loaded->sample_mask);
    *loaded = (struct loaded_profile){0};
}

static bool is_partial(const struct profile *profile)
{
    for (size_t i = 0; i < profile->input_count; i++)
        if (profile->inputs[i]->recording->partial)
            return true;
    return false;
}

static void run_load(void *data, struct job *job)
{
    struct load *load = data;
    const struct explore_request *request = load->explorer->browser.request;
    if (load->is_first && request->follow &&
        (!(load->succeeded = request->follow(request->context, &load->feed, job, &load->error)) ||
         load->feed)) {
        load->byte_limit = 0;
        return;
    }
    load->succeeded =
        request->load(request->context, load->byte_limit, &load->loaded, job, &load->error);
    if (load->succeeded && !load->loaded.profile->event_count)
        load->succeeded = error_set(&load->error, "%s: holds no events", request->title);
    /* An inlined function can only be selected once it has been read. */
    if (load->succeeded && load->wanted_function)
        profile_seek_function(load->loaded.profile, load->wanted_function, job);
    if (load->succeeded && load->follows_inlines)
        profile_seek_inlined_functions(load->loaded.profile, job);
}

static void start_load(struct explorer *explorer, uint64_t byte_limit);

static void finish_load(void *data)
{
    struct load *load = data;
    struct explorer *explorer = load->explorer;
    /* Only the whole file can tell whether it is wrong, or has no samples. */
    if (load->byte_limit && (!load->succeeded || is_partial(load->loaded.profile))) {
        if (!load->succeeded || !load->loaded.profile->samples.count) {
            start_load(explorer, 0);
            return;
        }
        explorer->awaits_whole_load = true;
    }
    if (!load->succeeded) {
        *explorer->error = load->error;
        explorer->failed = explorer->browser.loop.quit = true;
        return;
    }
    if (load->feed)
        following_begin(explorer, load->feed);
    else
        explorer_take_arrival(explorer, &load->loaded);
    load->feed = NULL;
}

static void destroy_load(void *data)
{
    struct load *load = data;
    loaded_profile_deinit(&load->loaded);
    feed_destroy(load->feed);
    free(load->wanted_function);
    free(load);
}

static void start_load(struct explorer *explorer, uint64_t byte_limit)
{
    static const struct task_class class = {run_load, finish_load, destroy_load};
    struct load *load = NEW(struct load, 1);
    load->explorer = explorer;
    load->byte_limit = byte_limit;
    const char *wanted = explorer->browser.question.function;
    load->wanted_function = wanted ? xstrdup(wanted) : NULL;
    const struct profile *preview = explorer->browser.profile;
    load->follows_inlines = preview && profile_has_inlined_functions(preview);
    load->is_first = !explorer->has_begun_loading;
    explorer->has_begun_loading = true;
    task_start(explorer->browser.loop.loads, explorer, &class, load);
}

void explorer_resume_loading(struct explorer *explorer)
{
    if (explorer->awaits_whole_load)
        start_load(explorer, 0);
    explorer->awaits_whole_load = false;
}

/* What the user has done goes over to NEXT, or else is forgotten. */
static void drop_profile(struct explorer *explorer, struct profile *next)
{
    struct browser *browser = &explorer->browser;
    task_cancel(explorer->browser.loop.queries, NULL);
    task_queue_wait(explorer->browser.loop.queries, -1);
    task_queue_deliver(explorer->browser.loop.queries);
    browser_close_dialog(&explorer->browser);
    if (next) {
        explorer_hand_over(explorer, next);
    } else {
        explorer_destroy_views(explorer);
        browser_select(browser, NO_ID);
        vec_each (step, &explorer->steps)
            step->selected = browser->selected;
    }
    timeline_forget(explorer->timeline);
    wait_pane_forget(&explorer->wait_pane);
    scene_release(browser->scene);
    loaded_profile_deinit(&(struct loaded_profile){browser->profile, explorer->sample_mask});
    browser->scene = NULL;
    explorer->settled_view = NULL;
}

/* The event called NAME, or else the first that has samples. */
static uint32_t choose_event(struct browser *browser, const struct profile *profile,
                             const char *name)
{
    struct error error;
    uint32_t named = name ? event_named(profile, name, &error) : NO_ID;
    if (named != NO_ID)
        return named;
    if (name && (profile->samples.count || !browser->is_live))
        browser_warn(browser, "%s", error.message);
    uint32_t derived = usual_derived_event(profile, filters_needs(&browser->question.filters));
    return derived == NO_ID ? first_usual_event(profile) : derived;
}

/* The function of the new PROFILE that was selected in the preview, or asked for. */
static function_id choose_function(struct explorer *explorer, const struct profile *profile)
{
    struct browser *browser = &explorer->browser;
    const char *wanted = browser->question.function;
    function_id found = NO_ID;
    if (explorer->is_touched && browser->selected.function != NO_ID) {
        const struct function *old = profile_function(browser->profile, browser->selected.function);
        struct text label = {0};
        function_row_label(old, &label);
        found = profile_find_function(profile, text_string(&label),
                                      profile_string(browser->profile, old->object_name));
        text_deinit(&label);
    } else if (wanted) {
        found = profile_find_function(profile, wanted, NULL);
        if (found == NO_ID && !is_partial(profile) && !browser->is_live)
            browser_warn(browser, "No sample passes through a function called %s", wanted);
    }
    return found;
}

/* What comes before us in a pipeline prints on our terminal: perf when it ends, and its command at
 * any time. */
static void paint_over_pipeline(struct explorer *explorer)
{
    struct browser *browser = &explorer->browser;
    struct display *display = browser->loop.display;
    if (strcmp(browser->profile->inputs[0]->recording->path, "-") || !display->class->paint_over ||
        (browser->is_live && !explorer->following->shown.status.has_ended &&
         monotonic_ms() < explorer->paint_due_ms))
        return;
    explorer->paint_due_ms = monotonic_ms() + PAINT_OVER_MS;
    display->class->paint_over(display);
}

bool explorer_adopt_arrival(struct explorer *explorer)
{
    struct browser *browser = &explorer->browser;
    struct profile *profile = explorer->arrived.profile;
    if (!profile || browser->dialog || (browser->is_live && !following_admits_arrival(explorer)))
        return false;
    bool hands_over = browser->is_live && browser->profile;
    const char *event = browser->question.event;
    if (explorer->is_touched && (!hands_over || browser->profile->samples.count))
        event = browser->profile->events[explorer->browser.event].name;
    explorer->browser.event = choose_event(browser, profile, event);
    bool keeps_selected = hands_over && (explorer->is_touched || !browser->question.function);
    function_id function = keeps_selected ? NO_ID : choose_function(explorer, profile);
    drop_profile(explorer, hands_over ? profile : NULL);
    browser->profile = profile;
    if (browser->is_live)
        browser->question.is_diff = profile->input_count > 1;
    browser->is_partial = is_partial(profile);
    explorer->sample_mask = explorer->arrived.sample_mask;
    explorer->arrived = (struct loaded_profile){0};
    if (!keeps_selected)
        browser_select(browser, function);
    explorer_refocus(explorer);
    /* The last frame stays up meanwhile, rather than a blank one. */
    loop_await_queries(&explorer->browser.loop,
                       monotonic_ms() + (hands_over ? NEXT_ROWS_WAIT_MS : FIRST_ROWS_WAIT_MS));
    if (browser->is_live)
        following_note_shown(explorer);
    paint_over_pipeline(explorer);
    return true;
}

void explorer_take_arrival(struct explorer *explorer, struct loaded_profile *loaded)
{
    loaded_profile_deinit(&explorer->arrived);
    explorer->arrived = *loaded;
    *loaded = (struct loaded_profile){0};
    explorer_adopt_arrival(explorer);
}

static uint64_t first_byte_limit(uint64_t input_size)
{
    if (input_size <= SURELY_SMALL_BYTES)
        return 0;
    return input_size > PREVIEW_FROM_BYTES ? PREVIEW_BYTES : PREVIEW_FROM_BYTES;
}

void explorer_start_loading(struct explorer *explorer)
{
    start_load(explorer, first_byte_limit(explorer->browser.request->input_size));
}

void explorer_stop_loading(struct explorer *explorer)
{
    drop_profile(explorer, NULL);
    loaded_profile_deinit(&explorer->arrived);
}
