#include "browser/shell/explore.h"

#include "browser/shell/action_tables.h"
#include "browser/shell/arrival.h"
#include "browser/shell/dispatch.h"
#include "browser/shell/explorer.h"
#include "browser/shell/filtering.h"
#include "browser/shell/following.h"
#include "browser/shell/frame.h"
#include "browser/shell/preferences.h"
#include "browser/shell/tabs.h"
#include "browser/shell/timeline.h"

#include <unistd.h>

static void explorer_init(struct explorer *explorer, const struct explore_request *request,
                          struct error *error)
{
    static const struct view_class loading_view = {.name = "loading", .title = "Loading"};
    static const struct browser_host host = {explorer_show, explorer_push_filter, explorer_key,
                                             explorer_leap};
    *explorer = (struct explorer){
        .browser = {.request = request,
                    .selected = {NO_ID, NO_ID, NO_ID, 0},
                    .question = question_copy(request->question),
                    .host = &host,
                    .view = &explorer->placeholder},
        .error = error,
        .placeholder = {&loading_view, &explorer->browser},
        .wanted_view = request->view ?: &report_view,
        .timeline = timeline_create(explorer),
    };
}

static void explorer_deinit(struct explorer *explorer)
{
    while (explorer->steps.count)
        explorer_drop_step(explorer, explorer->steps.count - 1);
    vec_deinit(&explorer->steps);
    question_deinit(&explorer->browser.question);
    question_deinit(&explorer->settled_question);
    timeline_destroy(explorer->timeline);
    wait_pane_deinit(&explorer->wait_pane);
    string_pool_deinit(&explorer->browser.typed);
    sample_origin_deinit(&explorer->browser.samples);
    keymap_deinit(&explorer->keymap);
    free(explorer->search_before);
    line_deinit(&explorer->browser.message);
    vec_deinit(&explorer->hotspots);
    for (size_t i = 0; i < ARRAY_SIZE(explorer->key_names); i++)
        text_deinit(&explorer->key_names[i]);
}

static bool run(struct explorer *explorer, bool use_mouse)
{
    static const struct loop_handler handler = {explorer_take_input, explorer_draw,
                                                explorer_judge_key, explorer_draw_chore,
                                                explorer_follow};
    const struct explore_request *request = explorer->browser.request;
    explorer->failed =
        !loop_init(&explorer->browser.loop, request->workers, use_mouse, explorer->error);
    if (!explorer->failed) {
        explorer_apply_theme(explorer);
        explorer_start_loading(explorer);
        loop_run(&explorer->browser.loop, &handler, explorer);
    }
    /* A read from a silent pipe, for one, cannot be cancelled. */
    if (!loop_stop(&explorer->browser.loop) && !explorer->failed)
        loop_abandon();
    explorer_stop_loading(explorer);
    loop_deinit(&explorer->browser.loop);
    following_destroy(explorer->following);
    return !explorer->failed;
}

bool explore(const struct explore_request *request, struct error *error)
{
    struct explorer explorer;
    bool use_mouse = true;
    explorer_init(&explorer, request, error);
    bool succeeded =
        explorer_read_preferences(&explorer, &use_mouse, error) && run(&explorer, use_mouse);
    explorer_deinit(&explorer);
    return succeeded;
}

bool explorer_is_wanted(void)
{
    return isatty(STDOUT_FILENO) || loop_is_scripted();
}
