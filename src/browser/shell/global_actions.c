#include "browser/shell/global_actions.h"

#include "browser/kit/format.h"
#include "browser/shell/copying.h"
#include "browser/shell/data_actions.h"
#include "browser/shell/dispatch.h"
#include "browser/shell/filtering.h"
#include "browser/shell/help.h"
#include "browser/shell/preferences.h"
#include "browser/shell/printing.h"
#include "browser/shell/tabs.h"
#include "browser/shell/timeline_actions.h"
#include "print/text/header.h"
#include "ui/shipped.h"

static void switch_view(struct view *view, int number)
{
    explorer_switch_to_number(explorer_of(view->browser), number);
}

static void show_cache_lines(struct view *view, int value UNUSED)
{
    if (!explorer_switch(explorer_of(view->browser), &c2c_view))
        browser_say(view->browser, "This recording has no memory samples");
}

static bool view_went_back(struct view *view)
{
    return view->class->back && view->class->back(view);
}

static void undo(struct view *view, int value UNUSED)
{
    struct explorer *explorer = explorer_of(view->browser);
    struct filters *filters = &explorer->browser.question.filters;
    if (explorer->shows_progress && explorer->settled_view &&
        task_pending(explorer->browser.loop.queries, NULL)) {
        explorer_cancel_queries(explorer);
    } else if (view_went_back(view)) {
        return;
    } else if (explorer->steps.count) {
        explorer_undo_step(explorer);
    } else if (explorer_go_back(explorer)) {
        return;
    } else if (*explorer->browser.question.search) {
        /* This and the next came from the command line. */
        explorer->browser.question.search[0] = '\0';
        explorer_refresh_views(explorer);
    } else if (filters->list.count) {
        filters_remove(filters, filters->list.count - 1);
        explorer_refocus(explorer);
    } else {
        browser_say(view->browser, "Nothing to undo; %s quits",
                    browser_key(view->browser, "global", "back"));
    }
}

static bool is_filtered(struct view *view)
{
    const struct question *question = &view->browser->question;
    return question->filters.list.count || *question->search;
}

static void back(struct view *view, int value UNUSED)
{
    struct explorer *explorer = explorer_of(view->browser);
    if (explorer->browser.dialog)
        browser_close_dialog(&explorer->browser);
    else if (!view_went_back(view) && !explorer_go_back(explorer))
        explorer->browser.loop.quit = true;
}

static void clear_filters(struct view *view, int value UNUSED)
{
    struct explorer *explorer = explorer_of(view->browser);
    if (!is_filtered(view))
        return;
    explorer_remember_question(explorer);
    while (explorer->browser.question.filters.list.count)
        filters_remove(&explorer->browser.question.filters, 0);
    explorer->browser.question.search[0] = '\0';
    explorer_refocus(explorer);
}

static bool accept_filter(void *view, const char *text, struct error *error)
{
    text += strspn(text, " -");
    size_t length = strcspn(text, " =");
    const char *value = text + length + (text[length] != '\0');
    for (int kind = 0; kind < FILTER_KINDS; kind++) {
        const struct filter_class *class = &filter_classes[kind];
        if (strlen(class->flag) != length || strncmp(class->flag, text, length))
            continue;
        if (class->value && !*value)
            return error_set(error, "%s needs a value: %s", class->flag, class->value);
        browser_push_filter(((struct view *)view)->browser, kind, class->value ? value : NULL);
        return true;
    }
    return error_set(error, "No filter is called '%.*s'; Tab offers them", (int)length, text);
}

static void offer_filters(void *view UNUSED, struct completions *completions)
{
    for (int kind = 0; kind < FILTER_KINDS; kind++)
        completions_offer(completions, filter_classes[kind].flag);
}

static void add_filter(struct view *view, int value UNUSED)
{
    browser_prompt(view->browser, &(struct prompt_request){.label = "Add filter: ",
                                                           .placeholder = "focus main, or tid 1234",
                                                           .accept = accept_filter,
                                                           .complete = offer_filters,
                                                           .context = view});
}

static void choose_event(void *view, int event)
{
    struct explorer *explorer = explorer_of(((struct view *)view)->browser);
    explorer->browser.event = event;
    explorer_refocus(explorer);
}

static uint32_t event_after(const struct view *view, int step)
{
    const struct profile *profile = view->browser->profile;
    uint32_t current = view->browser->event;
    uint32_t event = current;
    do
        event = (event + profile->event_count + step) % profile->event_count;
    while (event != current && !profile->events[event].total.samples);
    return event;
}

static bool has_other_events(struct view *view)
{
    return event_after(view, 1) != view->browser->event;
}

/* The derived events have keys and views of their own, which need the hints' room. */
static bool shows_waits(const struct view *view)
{
    return view->browser->profile->events[view->browser->event].is_derived;
}

static bool offers_events(struct view *view)
{
    return has_other_events(view) && !shows_waits(view);
}

static bool offers_timeline(struct view *view)
{
    return timeline_exists(view) && !shows_waits(view);
}

static bool offers_threads(struct view *view)
{
    return shows_waits(view) && view->class == &report_view &&
           explorer_of(view->browser)->views[VIEW_threads] &&
           !explorer_of(view->browser)->views[VIEW_spans];
}

static bool offers_spans(struct view *view)
{
    return view->class == &report_view && explorer_of(view->browser)->views[VIEW_spans];
}

static void step_event(struct view *view, int step)
{
    if (has_other_events(view))
        choose_event(view, (int)event_after(view, step));
    else
        browser_say(view->browser, "No other event has samples");
}

static void show_events(struct view *view, int value UNUSED)
{
    const struct profile *profile = view->browser->profile;
    struct menu *menu = browser_menu(view->browser, "Event", choose_event, view);
    struct text note = {0};
    for (size_t i = 0; i < profile->event_count; i++) {
        text_clear(&note);
        text_append_sample_count(&note, profile->events[i].total.samples);
        menu_add(menu, profile->events[i].name, text_string(&note), (int)i);
    }
    list_jump(&menu->list, view->browser->event);
    text_deinit(&note);
}

static void show_header(struct view *view, int value UNUSED)
{
    const struct profile *profile = view->browser->profile;
    struct pager *pager = browser_pager(view->browser, "File header");
    struct text header = {0};
    for (size_t i = 0; i < profile->input_count; i++)
        print_header(&header, profile->inputs[i], true);
    char *rest = (char *)text_string(&header);
    for (const char *line; (line = strsep(&rest, "\n"));) {
        line += *line == '#';
        line += *line == ' ';
        if (*line && *line != '=')
            pager_add_text(pager, line);
    }
    text_deinit(&header);
}

static bool accept_theme(void *view, const char *name, struct error *error)
{
    struct explorer *explorer = explorer_of(((struct view *)view)->browser);
    bool loaded = theme_load(&explorer->theme, name, error);
    explorer_apply_theme(explorer);
    return loaded;
}

static void offer_themes(void *view UNUSED, struct completions *completions)
{
    for (size_t i = 0; shipped_name("themes", i); i++)
        completions_offer(completions, shipped_name("themes", i));
}

static void choose_theme(struct view *view, int value UNUSED)
{
    browser_prompt(
        view->browser,
        &(struct prompt_request){
            .label = "Theme: ", .accept = accept_theme, .complete = offer_themes, .context = view});
}

static void redraw(struct view *view, int value UNUSED)
{
    struct display *display = view->browser->loop.display;
    if (display->class->repaint)
        display->class->repaint(display);
}

static void suspend(struct view *view, int value UNUSED)
{
    struct display *display = view->browser->loop.display;
    if (display->class->suspend)
        display->class->suspend(display);
}

#define VIEW_ACTION(name, help, ...) {"view-" #name, help, switch_view, VIEW_##name, __VA_ARGS__},
#define NO_ACTION(...)

static const struct action rows[] = {
    {"up", "move up", explorer_move, .value = MOVE_UP},
    {"down", "move down", explorer_move, .value = MOVE_DOWN},
    {"left", "fold, go out, or scroll left", explorer_move, .value = MOVE_LEFT},
    {"right", "unfold, go in, or scroll right", explorer_move, .value = MOVE_RIGHT},
    {"page-up", "move up a page", explorer_move, .value = MOVE_PAGE_UP},
    {"page-down", "move down a page", explorer_move, .value = MOVE_PAGE_DOWN},
    {"first", "go to the first row", explorer_move, .value = MOVE_FIRST},
    {"last", "go to the last row", explorer_move, .value = MOVE_LAST},
    EACH_VIEW(VIEW_ACTION, NO_ACTION) // one for each tab
    {"view-c2c", "contended cache lines, from memory samples", .run = show_cache_lines},
    {"undo", "undo the last filter, go back, or cancel", undo, .hint = "undo", .hint_rank = -2,
     .is_useful = is_filtered},
    {"time-range", "open the timeline and choose a range", timeline_open, .hint = "time",
     .hint_rank = -1, .is_useful = offers_timeline},
    {"time", "type a range of time, as for --time", .run = timeline_ask_range},
    {"next-event", "show the next event", step_event, 1, .hint = "event", .hint_rank = -1,
     .is_useful = offers_events},
    {"previous-event", "show the previous event", step_event, .value = -1},
    {"event", "choose an event from a list", .run = show_events},
    {"add-filter", "add any filter by its flag's name", .run = add_filter},
    {"clear-filters", "take all filters off", .run = clear_filters},
    {"header", "show the file header", show_header, .hint = "header", .hint_rank = 4},
    {"print", "print this view to a file", print_view, .hint = "print", .hint_rank = 1},
    {"copy-command", "copy the command that reproduces this view", copy_command, .hint = "copy",
     .hint_rank = 4},
    {"theme", "change the colors", .run = choose_theme},
    {"command", "run any action by its name", show_command_prompt, .hint = "command",
     .hint_rank = 4},
    {"help", "list the keys", show_help, .hint = "help", .hint_rank = -4},
    {"redraw", "repaint the screen", .run = redraw},
    {"suspend", "stop, until the shell's fg", .run = suspend},
    {"back", "go back, or quit at the top", back, .hint = "quit", .hint_rank = -3},
    {"quit", "quit", .run = explorer_quit},
    {0},
};

const struct action_table global_actions = {"global", "Everywhere", rows};
