#include "browser/shell/following.h"

#include "browser/shell/arrival.h"
#include "browser/shell/timeline.h"
#include "model/functions/seek_function.h"

enum {
    /* More often would be hard to read, and would cost a slow connection too much. */
    SHORTEST_PAUSE_MS = 500,
    LONGEST_PAUSE_MS = 10000,
    FIRST_PAUSE_MS = 100, /* until there are samples */
    COST_SHARE = 25,      /* refreshing takes at most one part in so many of a CPU */
};

static int64_t cpu_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

void following_begin(struct explorer *explorer, struct feed *feed)
{
    explorer->following = NEW(struct following, 1);
    explorer->following->feed = feed;
    explorer->browser.is_live = true;
}

void following_destroy(struct following *following)
{
    if (!following)
        return;
    cut_release(following->window);
    cut_release(following->before);
    cut_release(following->frozen);
    feed_destroy(following->feed);
    free(following->saved_path);
    free(following);
}

bool following_is_paused(const struct explorer *explorer)
{
    const struct browser *browser = &explorer->browser;
    vec_each (filter, &browser->question.filters.list)
        if (filter->kind == FILTER_TIME &&
            !filters_hold(&browser->request->question->filters, FILTER_TIME, filter->value))
            return true;
    return timeline_is_open(explorer->timeline);
}

static enum live_part wanted_part(const struct explorer *explorer, bool has_ended)
{
    const struct following *following = explorer->following;
    if (following->before)
        return LIVE_COMPARISON;
    if (timeline_is_open(explorer->timeline) ||
        filters_have(&explorer->browser.question.filters, FILTER_TIME))
        return LIVE_HISTORY;
    return has_ended && !(following->frozen && following->window) ? LIVE_HISTORY : LIVE_WINDOW;
}

static bool stands_still(const struct explorer *explorer)
{
    const struct following *following = explorer->following;
    return following->frozen || (!following->before && following_is_paused(explorer));
}

struct refresh {
    struct explorer *explorer;
    struct feed *feed;
    struct live_picture shown, picture;
    enum live_part parts[2]; /* to load if the recording goes on, and if it has ended */
    struct cut *before, *cut;
    bool is_needed, seeks_inlines, is_failed;
    char *wanted_function; /* or NULL */
    struct loaded_profile loaded;
    struct error error;
};

static bool load_picture(struct refresh *refresh, struct job *job)
{
    const struct explore_request *request = refresh->explorer->browser.request;
    struct live_picture *picture = &refresh->picture;
    picture->is_whole_file =
        picture->part == LIVE_HISTORY && picture->status.is_whole_file && !refresh->cut;
    if (picture->is_whole_file)
        return request->load(request->context, 0, &refresh->loaded, job, &refresh->error);
    if (!refresh->cut)
        refresh->cut =
            feed_cut(refresh->feed, picture->part == LIVE_HISTORY ? HISTORY_WHOLE : HISTORY_WINDOW,
                     &picture->status, &refresh->error);
    if (!refresh->cut)
        return false;
    picture->length = refresh->cut->until - refresh->cut->since;
    struct cut *cuts[] = {refresh->before, refresh->cut};
    size_t count = refresh->before ? 2 : 1;
    return request->load_cuts(request->context, cuts + 2 - count, count, &refresh->loaded, job,
                              &refresh->error);
}

static void run_refresh(void *data, struct job *job)
{
    struct refresh *refresh = data;
    struct live_picture *picture = &refresh->picture;
    feed_catch_up(refresh->feed);
    picture->status = refresh->cut ? refresh->shown.status : feed_status(refresh->feed);
    picture->part = refresh->parts[picture->status.has_ended];
    if (!refresh->is_needed && picture->status.version == refresh->shown.status.version)
        return;
    refresh->is_failed = !load_picture(refresh, job);
    struct profile *profile = refresh->loaded.profile;
    if (profile && !profile->event_count)
        refresh->is_failed =
            !error_set(&refresh->error, "%s: holds no events", profile->inputs[0]->name);
    if (refresh->is_failed)
        return;
    if (refresh->wanted_function)
        profile_seek_function(profile, refresh->wanted_function, job);
    if (refresh->seeks_inlines)
        profile_seek_inlined_functions(profile, job);
}

static void finish_refresh(void *data)
{
    struct refresh *refresh = data;
    struct explorer *explorer = refresh->explorer;
    struct following *following = explorer->following;
    struct browser *browser = &explorer->browser;
    following->due_ms =
        monotonic_ms() +
        (browser->profile && browser->profile->samples.count ? SHORTEST_PAUSE_MS : FIRST_PAUSE_MS);
    if (refresh->is_failed && !browser->profile) {
        *explorer->error = refresh->error;
        explorer->failed = browser->loop.quit = true;
    } else if (refresh->is_failed) {
        browser_warn(browser, "%s", refresh->error.message);
        following->shown.part = refresh->picture.part;
        following->shown.status = refresh->picture.status;
    } else if (refresh->loaded.profile) {
        if (refresh->picture.part != LIVE_HISTORY) {
            cut_release(following->window);
            following->window = cut_hold(refresh->cut);
        }
        following->arrived = refresh->picture;
        explorer_take_arrival(explorer, &refresh->loaded);
    }
}

static void destroy_refresh(void *data)
{
    struct refresh *refresh = data;
    loaded_profile_deinit(&refresh->loaded);
    cut_release(refresh->before);
    cut_release(refresh->cut);
    free(refresh->wanted_function);
    free(refresh);
}

static void start_refresh(struct explorer *explorer, bool is_needed)
{
    static const struct task_class class = {run_refresh, finish_refresh, destroy_refresh};
    struct following *following = explorer->following;
    const struct browser *browser = &explorer->browser;
    struct refresh *refresh = NEW(struct refresh, 1);
    *refresh = (struct refresh){
        explorer,
        following->feed,
        following->shown,
        .parts = {wanted_part(explorer, false), wanted_part(explorer, true)},
        .before = following->before ? cut_hold(following->before) : NULL,
        .is_needed = is_needed,
        .seeks_inlines = browser->profile && profile_has_inlined_functions(browser->profile),
    };
    if (following->frozen) {
        bool is_whole = refresh->parts[0] == LIVE_HISTORY || !following->window;
        refresh->cut = cut_hold(is_whole ? following->frozen : following->window);
    }
    if (browser->question.function && !explorer->is_touched)
        refresh->wanted_function = xstrdup(browser->question.function);
    following->cpu_ms_at_start = cpu_ms();
    following->is_stale = false;
    task_start(explorer->browser.loop.loads, following, &class, refresh);
}

bool following_admits_arrival(struct explorer *explorer)
{
    struct following *following = explorer->following;
    enum live_part part = following->arrived.part;
    if (following->is_stale || part != wanted_part(explorer, following->arrived.status.has_ended) ||
        (part == following->shown.part && stands_still(explorer))) {
        loaded_profile_deinit(&explorer->arrived);
        return false;
    }
    if (task_pending(explorer->browser.loop.queries, NULL) || explorer->timeline->is_dragging)
        return false;
    following->shown = following->arrived;
    return true;
}

/* One slow refresh is of new symbols, and says nothing of the next. */
void following_note_shown(struct explorer *explorer)
{
    struct following *following = explorer->following;
    int64_t cost = cpu_ms() - following->cpu_ms_at_start;
    int64_t pause = MIN(MIN(cost, following->cost_ms) * COST_SHARE, LONGEST_PAUSE_MS);
    following->cost_ms = cost;
    following->due_ms =
        monotonic_ms() +
        (explorer->browser.profile->samples.count ? MAX(pause, SHORTEST_PAUSE_MS) : FIRST_PAUSE_MS);
}

static void tell_failure(struct explorer *explorer, const struct feed_status *status)
{
    struct following *following = explorer->following;
    struct browser *browser = &explorer->browser;
    if (!status->has_failed || following->has_told_end || !browser->scene)
        return;
    following->has_told_end = true;
    if (feed_recorder(following->feed))
        browser_warn(browser, "The recording has stopped: %s. %s shows what it printed",
                     status->ending, browser_key(browser, "live", "output"));
    else
        browser_warn(browser, "The recording has stopped: %s", status->ending);
}

int explorer_follow(void *context)
{
    struct explorer *explorer = context;
    struct following *following = explorer->following;
    struct loop *loop = &explorer->browser.loop;
    if (!following)
        return -1;
    tell_failure(explorer, &following->shown.status);
    if (explorer->arrived.profile && explorer_adopt_arrival(explorer))
        return 0;
    if (explorer->arrived.profile || task_pending(loop->loads, NULL))
        return SHORTEST_PAUSE_MS;
    const struct live_picture *shown = &following->shown;
    bool is_needed =
        following->is_stale || shown->part != wanted_part(explorer, shown->status.has_ended);
    bool is_awaited = following->waits_seen != loop->display->waits;
    following->waits_seen = loop->display->waits;
    if (!is_needed && (shown->status.has_ended || stands_still(explorer)))
        return shown->status.has_ended ? -1 : SHORTEST_PAUSE_MS;
    int64_t left = following->due_ms - monotonic_ms();
    if (!is_needed && !is_awaited && left > 0 && !feed_status(following->feed).has_ended)
        return (int)MIN(left, SHORTEST_PAUSE_MS);
    start_refresh(explorer, is_needed);
    return -1;
}
