/* The keys of the Script view. */
#include "browser/views/samples/script_queries.h"
#include "browser/views/samples/script_view.h"
#include "model/profile/time_ranges.h"

static void open_sample(struct view *view, UNUSED int value)
{
    struct script_view *script = script_view_of(view);
    size_t row = script->pane_rows.cursor;
    if (row >= script->pane.rows.count)
        return;
    if (script->pane_focused && script->pane.rows.items[row].frame != NO_ID) {
        browser_show(view->browser, "annotate");
        return;
    }
    script->pane_focused = true;
    script->pane_hidden = script->pane_rows.no_cursor = false;
}

static bool is_in_list(struct view *view)
{
    return !script_view_of(view)->pane_focused;
}

static void toggle_raw_record(struct view *view, UNUSED int value)
{
    struct script_view *script = script_view_of(view);
    script->pane_raw ^= true;
    script->pane_hidden = false;
    script_view_describe(script);
}

static void toggle_pane(struct view *view, UNUSED int value)
{
    struct script_view *script = script_view_of(view);
    script->pane_hidden ^= true;
    script->pane_focused = false;
}

static void toggle_field(void *context, int field)
{
    struct script_view *script = context;
    field_set bit = FIELD_BIT(field);
    bool shown = script->columns.fields & bit;
    script->added = shown ? script->added & ~bit : script->added | bit;
    script->removed = shown ? script->removed | bit : script->removed & ~bit;
    script_view_choose_fields(script);
}

static void choose_fields(struct view *view, UNUSED int value)
{
    struct script_view *script = script_view_of(view);
    if (!script->listing)
        return;
    field_set available = available_fields(view->browser->profile);
    struct menu *menu = browser_menu(view->browser, "Fields", toggle_field, script);
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (available & FIELD_BIT(field))
            menu_add_check(menu, field_specs[field].name, field_specs[field].help, (int)field,
                           script->columns.fields & FIELD_BIT(field));
}

static bool accept_search(void *context, const char *text, UNUSED struct error *error)
{
    struct script_view *script = context;
    if (script->has_search)
        pattern_deinit(&script->search);
    script->has_search = *text;
    script->pane_focused = false;
    if (script->has_search) {
        pattern_init(&script->search, text);
        script_view_search(script, true, 0);
    }
    return true;
}

static void ask_search(struct view *view, UNUSED int value)
{
    browser_prompt(view->browser,
                   &(struct prompt_request){.label = "Search: ",
                                            .placeholder = "text in any column, or a regex",
                                            .accept = accept_search,
                                            .context = view});
}

static bool has_search(struct view *view)
{
    return script_view_of(view)->has_search;
}

static void search_again(struct view *view, int forward)
{
    if (has_search(view))
        script_view_search(script_view_of(view), forward, 1);
    else
        ask_search(view, 0);
}

static bool parse_time(struct time_range whole, const char *text, uint64_t *time)
{
    uint64_t span = whole.last - whole.first;
    char *end;
    double percent = strtod(text, &end);
    if (end != text && !strcmp(end, "%") && percent >= 0 && percent <= 100) {
        *time = whole.first + (uint64_t)((double)span * MIN(percent / 100, 1 - 0x1p-53));
        return true;
    }
    if (!duration_parse(text, 1000000000, time))
        return false;
    /* A bare number is seconds since boot where the recording holds that time and is shorter. */
    if (*end || *time <= span || *time < whole.first - MIN(whole.first, span))
        *time = whole.first + MIN(*time, span);
    return true;
}

static bool accept_time(void *context, const char *text, struct error *error)
{
    struct script_view *script = context;
    uint64_t time;
    if (!parse_time(sample_span(script->view.browser->scene), text, &time))
        return error_set(error, "Give a time such as 1.2s, 300ms or 50%%, or seconds since boot");
    script->pane_focused = false;
    script_view_go_to(script, time);
    return true;
}

static void ask_time(struct view *view, UNUSED int value)
{
    browser_prompt(view->browser,
                   &(struct prompt_request){.label = "Go to time: ",
                                            .placeholder = "1.2s, 50%, or seconds since boot",
                                            .accept = accept_time,
                                            .context = view});
}

static bool is_narrowed(struct view *view)
{
    return view->browser->samples.description.length;
}

static void list_all(struct view *view, UNUSED int value)
{
    sample_origin_clear(&view->browser->samples);
    script_view_list(script_view_of(view));
}

static bool has_several_events(struct view *view)
{
    const struct profile *profile = view->browser->profile;
    return scene_event(view->browser->scene)->total.samples < profile->samples.count;
}

static void toggle_events(struct view *view, UNUSED int value)
{
    script_view_of(view)->all_events ^= true;
    script_view_list(script_view_of(view));
}

static const struct action rows[] = {
    {"open", "enter the sample's pane; there, annotate a frame", open_sample, .hint = "details",
     .is_useful = is_in_list},
    {"all-samples", "list all samples, not only the row's", list_all, .hint = "all",
     .is_useful = is_narrowed},
    {"fields", "choose the columns", choose_fields, .hint = "fields"},
    {"search", "search the columns: a smart-case regex", ask_search, .hint = "search"},
    {"next-match", "go to the next match", search_again, true, .hint = "next",
     .is_useful = has_search},
    {"previous-match", "go to the previous match", search_again, .value = false},
    {"go-to-time", "go to the sample at a time", ask_time, .hint = "go to"},
    {"all-events", "list every event together, or only one", toggle_events, .hint = "all events",
     .hint_rank = 1, .is_useful = has_several_events},
    {"pane", "hide or show the pane", toggle_pane, .hint = "pane", .hint_rank = 2},
    {"raw-record", "show the raw record in the pane, or the details again", toggle_raw_record},
    {0},
};

const struct action_table script_actions = {"script", "Script", rows};
