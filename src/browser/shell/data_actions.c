#include "browser/shell/data_actions.h"

#include "browser/shell/filtering.h"
#include "browser/shell/tabs.h"
#include "model/keys/value_keys.h"
#include "model/keys/variable_survey.h"
#include "model/memory/sampled_accesses.h"
#include "model/memory/type_keys.h"
#include "ui/abbreviate.h"

enum { TYPE_WIDTH = 30 };

struct survey_chore {
    const struct browser *browser;
    variable_survey found;
};

static void run_survey(void *data, struct job *job)
{
    struct survey_chore *chore = data;
    const struct browser *browser = chore->browser;
    chore->found = survey_variables(browser->scene->selection, browser->scene->series,
                                    browser->selected.function, job);
}

/* KEY is the sort key's name, as an id of the profile's strings. */
static void split_by(void *context, int key)
{
    struct browser *browser = context;
    struct text function = {0};
    function_label(profile_function(browser->profile, browser->selected.function), &function);
    struct leap leap = {.view = "report", .added = {{FILTER_FOCUS, text_string(&function)}}};
    if (filters_hold(&browser->question.filters, FILTER_FOCUS, leap.added[0].value))
        leap.added[0].value = NULL;
    leap.sort = profile_string(browser->profile, (uint32_t)key);
    browser_leap(browser, &leap);
    text_deinit(&function);
}

/* Addresses say little, and so does what is mostly unavailable. */
static size_t most_telling(const variable_survey *found)
{
    vec_each (variable, found)
        if (!variable->is_address && variable->readable >= 0.5)
            return (size_t)(variable - found->items);
    return 0;
}

static void list_variables(struct browser *browser, const char *function,
                           const variable_survey *found)
{
    char *title = xasprintf("Split %s by (share readable)", function);
    struct menu *menu = browser_menu(browser, title, split_by, browser);
    vec_each (variable, found) {
        struct text note = {0}, key = {0};
        text_printf(&note, "%3.0f%%  ", 100 * variable->readable);
        text_append_abbreviated(&note, variable->type_name, TYPE_WIDTH);
        text_printf(&key, VALUE_KEY_PREFIX "%s", variable->path);
        menu_add(menu, variable->name, text_string(&note),
                 (int)profile_intern_text(browser->profile, &key));
        text_deinit(&note);
    }
    list_jump(&menu->list, most_telling(found));
    free(title);
}

bool offers_variables(struct view *view)
{
    const struct browser *browser = view->browser;
    return browser->selected.function != NO_ID &&
           event_has(scene_event(browser->scene)->recorded, SAMPLE_REGS_USER | SAMPLE_STACK_USER);
}

void show_variables(struct view *view, int value UNUSED)
{
    struct browser *browser = view->browser;
    if (browser->selected.function == NO_ID) {
        browser_say(browser, "This row is not one function; sort by symbol, or choose another");
        return;
    }
    if (!profile_has_values(browser->profile)) {
        browser_say(browser, "No registers were recorded: record with --call-graph dwarf");
        return;
    }
    struct survey_chore chore = {browser};
    struct text function = {0};
    function_label(profile_function(browser->profile, browser->selected.function), &function);
    bool is_done = view_do_chore(view, run_survey, &chore);
    if (is_done && chore.found.count)
        list_variables(browser, text_string(&function), &chore.found);
    else if (is_done)
        browser_say(browser, "No variables are known of %s; is it built with -g?",
                    text_string(&function));
    variable_survey_deinit(&chore.found);
    text_deinit(&function);
}

bool is_on_value(struct view *view)
{
    const struct sort_key *key = view->browser->selected.data_key;
    return key && value_key_variable(key);
}

void zoom_to_value(struct view *view, int value UNUSED)
{
    struct browser *browser = view->browser;
    if (!is_on_value(view)) {
        browser_say(browser, "This row is not one value; %s splits a function by a variable",
                    browser_key(browser, "function", "variables"));
        return;
    }
    char *condition = xasprintf("%s=%s", value_key_variable(browser->selected.data_key),
                                profile_string(browser->profile, browser->selected.data_label));
    browser_leap(browser, &(struct leap){.added = {{FILTER_VALUE, condition}}, .sort = "+"});
    free(condition);
}

bool is_on_type(struct view *view)
{
    const struct sort_key *key = view->browser->selected.data_key;
    return key && is_type_key(key);
}

void show_types(struct view *view, int value UNUSED)
{
    if (explorer_of(view->browser)->views[VIEW_types])
        browser_show(view->browser, "types");
    else
        browser_say(view->browser, "Types are known for one recording of x86-64 or arm64 code");
}

bool offers_types(struct view *view)
{
    return view->class == &report_view && explorer_of(view->browser)->views[VIEW_types] &&
           (is_on_type(view) || event_is_exact(scene_event(view->browser->scene)));
}
