#include "browser/shell/function_actions.h"

#include "browser/shell/action_tables.h"
#include "browser/shell/data_actions.h"
#include "browser/shell/filtering.h"
#include "browser/shell/owner_menu.h"
#include "browser/shell/tabs.h"
#include "browser/shell/thread_zoom.h"
#include "model/stacks/stack_roots.h"
#include "ui/abbreviate.h"
#include "ui/function_name.h"

enum { MENU_NAME_WIDTH = 36 };

static const struct function *selected_function(struct browser *browser)
{
    if (browser->selected.function != NO_ID)
        return profile_function(browser->profile, browser->selected.function);
    browser_say(browser, "This row is not one function; sort by symbol, or choose another");
    return NULL;
}

static void show_function_in(struct view *view, int is_calls)
{
    if (selected_function(view->browser))
        browser_show(view->browser, is_calls ? "calls" : "annotate");
}

static void show_samples(struct view *view, int value UNUSED)
{
    explorer_show_samples(explorer_of(view->browser));
}

/* As in perf, the key that zooms in also zooms out. */
static bool zoomed_out(struct browser *browser, enum filter_kind kind)
{
    struct explorer *explorer = explorer_of(browser);
    if (!filters_have(&explorer->browser.question.filters, kind))
        return false;
    explorer_remember_question(explorer);
    filters_remove_kind(&explorer->browser.question.filters, kind);
    explorer_refocus(explorer);
    return true;
}

static void toggle_filter(struct view *view, int kind)
{
    if (!zoomed_out(view->browser, kind))
        browser_push_filter(view->browser, kind, NULL);
}

/* NULL if the row does not settle it. */
static const char *selected_object(const struct browser *browser)
{
    uint32_t name = browser->selected.object_name_plus_one - 1;
    if (browser->selected.function != NO_ID)
        name = profile_function(browser->profile, browser->selected.function)->object_name;
    return name == NO_ID ? NULL : profile_string(browser->profile, name);
}

static void filter_by_object(struct view *view, int kind)
{
    struct browser *browser = view->browser;
    if (kind == FILTER_DSO && zoomed_out(browser, kind))
        return;
    if (selected_object(browser))
        browser_push_filter(browser, kind, selected_object(browser));
    else
        browser_say(browser, "This row is not one object; sort by dso or symbol");
}

static void filter_by_function(struct view *view, int kind)
{
    const struct function *function = selected_function(view->browser);
    if (!function)
        return;
    struct text label = {0};
    function_label(function, &label);
    browser_push_filter(view->browser, kind, text_string(&label));
    text_deinit(&label);
}

static void show_full_name(struct view *view, int value UNUSED)
{
    const struct function *function = selected_function(view->browser);
    if (!function)
        return;
    struct pager *pager = browser_pager(view->browser, "Function");
    struct text label = {0};
    function_label(function, &label);
    line_add(pager_add_line(pager), ROLE_STRONG, text_string(&label));
    if (function->inlined && function->symbol)
        line_printf(pager_add_line(pager), ROLE_NORMAL, "inlined into %s",
                    symbol_name(function->object, function->symbol));
    else if (function->symbol && strcmp(function->symbol->raw_name, text_string(&label)))
        line_add(pager_add_line(pager), ROLE_DIM, function->symbol->raw_name);
    if (function->object)
        line_printf(pager_add_line(pager), ROLE_NORMAL, "in %s",
                    object_long_name(function->object));
    text_deinit(&label);
}

static void set_search(struct explorer *explorer, const char *text)
{
    question_set_search(&explorer->browser.question, text);
    explorer_refresh_views(explorer);
}

static void preview_search(void *view, const char *text)
{
    set_search(explorer_of(((struct view *)view)->browser), text);
}

static bool accept_search(void *view, const char *text, struct error *error UNUSED)
{
    struct explorer *explorer = explorer_of(((struct view *)view)->browser);
    if (strcmp(text, explorer->search_before)) {
        explorer_remember_question(explorer);
        question_set_search(&vec_last(&explorer->steps)->question, explorer->search_before);
    }
    set_search(explorer, text);
    return true;
}

static void ask_search(struct view *view, int value UNUSED)
{
    struct explorer *explorer = explorer_of(view->browser);
    free(explorer->search_before);
    explorer->search_before = xstrdup(explorer->browser.question.search);
    browser_prompt(view->browser,
                   &(struct prompt_request){.label = "Filter: ",
                                            .initial = explorer->browser.question.search,
                                            .placeholder = "part of a name, or a regex",
                                            .accept = accept_search,
                                            .changed = preview_search,
                                            .context = view});
}

static void toggle_inlines(struct view *view, int value UNUSED)
{
    struct explorer *explorer = explorer_of(view->browser);
    const struct scene *scene = view->browser->scene;
    enum choice *inlines = &view->browser->question.inlines;
    bool shown =
        choice_or(*inlines, selection_expands_inlines(scene->selection, scene->series.event));
    *inlines = shown ? CHOICE_NO : CHOICE_YES;
    browser_say(view->browser, shown ? "Inlined functions count for their hosts"
                                     : "Inlined functions stand on their own");
    explorer_refocus(explorer);
}

static void next_roots(struct view *view, int value UNUSED)
{
    enum stack_roots *roots = &view->browser->question.roots;
    *roots = *roots == ROOTS_THREAD    ? ROOTS_NONE
             : *roots == ROOTS_PROCESS ? ROOTS_THREAD
                                       : ROOTS_PROCESS;
    if (*roots == ROOTS_NONE)
        browser_say(view->browser, "Stacks start at their outermost callers");
    else
        browser_say(view->browser, "Stacks start at their %s",
                    stack_roots_names[*roots - ROOTS_NONE]);
    explorer_refocus(explorer_of(view->browser));
}

static bool shows_stacks_of_threads(struct view *view)
{
    const struct profile *profile = view->browser->profile;
    if (strcmp(view->class->name, "tree") && strcmp(view->class->name, "flame"))
        return false;
    for (context_id i = 1; i < profile->context_count; i++)
        if (profile->contexts[i].tid != profile->contexts[0].tid)
            return true;
    return false;
}

static bool libraries_lead(struct view *view)
{
    return view->browser->scene->libraries_lead;
}

static void toggle_relative(struct view *view, int value UNUSED)
{
    view->browser->question.relative ^= true;
    browser_say(view->browser, "Percentages are of %s",
                view->browser->question.relative ? "the filtered samples" : "all samples");
    explorer_refresh_views(explorer_of(view->browser));
}

static bool is_diff(struct view *view)
{
    return view->browser->scene->is_diff;
}

static void toggle_shares(struct view *view, int value UNUSED)
{
    if (!is_diff(view)) {
        browser_say(view->browser, "This is for a diff: perfdrill diff OLD NEW");
        return;
    }
    view->browser->question.shares ^= true;
    browser_say(view->browser, "Comparing %s",
                view->browser->question.shares ? "shares of each recording" : "absolute costs");
    explorer_refresh_views(explorer_of(view->browser));
}

static bool accept_limit(void *view, const char *text, struct error *error)
{
    struct browser *browser = ((struct view *)view)->browser;
    if (!browser_set(browser, "percent-limit", *text ? text + strspn(text, " ") : "0", error))
        return error_set(error, "Give a percentage from 0 to 100");
    explorer_refresh_views(explorer_of(browser));
    return true;
}

static void ask_limit(struct view *view, int value UNUSED)
{
    browser_prompt(view->browser, &(struct prompt_request){.label = "Hide rows below (%): ",
                                                           .placeholder = "0.5, or 0 to show all",
                                                           .accept = accept_limit,
                                                           .context = view});
}

enum subject { OF_NOTHING, OF_FUNCTION, OF_OBJECT, OF_VALUE, OF_TYPE, OF_VARIABLES };

static const struct {
    const char *action, *label;
    enum subject subject;
} menu_rows[] = {
    {"zoom-value", "Keep only this value", OF_VALUE},
    {"open-type", "Show the type's layout", OF_TYPE},
    {"annotate", "Annotate ", OF_FUNCTION},
    {"calls", "Callers and callees", OF_FUNCTION},
    {"samples", "List the samples", OF_NOTHING},
    {"variables", "Split by a variable", OF_VARIABLES},
    {"focus", "Keep stacks through it", OF_FUNCTION},
    {"exclude", "Drop stacks through it", OF_FUNCTION},
    {"hide", "Hide it from stacks", OF_FUNCTION},
    {"zoom-object", "Zoom to ", OF_OBJECT},
    {"focus-object", "Keep stacks through ", OF_OBJECT},
    {"exclude-object", "Drop stacks through ", OF_OBJECT},
    {"hide-object", "Hide the frames of ", OF_OBJECT},
    {"zoom-thread", "Zoom to a thread", OF_NOTHING},
    {"zoom-kernel", "Zoom to the kernel", OF_NOTHING},
    {"own-code", "Own code only, or all", OF_NOTHING},
    {"fold-recursion", "Fold recursion", OF_NOTHING},
    {"merge-templates", "Merge template instances", OF_NOTHING},
    {"inlines", "Show or hide inlined functions", OF_NOTHING},
    {"full-name", "Show the full name", OF_FUNCTION},
};

static void run_menu_row(void *view, int row)
{
    const struct action *action =
        action_find("function", row < 0 ? "flip-owner" : menu_rows[row].action);
    action->run(view, action->value);
}

static void show_menu(struct view *view, int value UNUSED)
{
    struct browser *browser = view->browser;
    struct text name = {0};
    struct text label = {0};
    if (browser->selected.function != NO_ID)
        function_label(profile_function(browser->profile, browser->selected.function), &name);
    const char *subjects[] = {"",
                              name.length ? text_string(&name) : NULL,
                              selected_object(browser),
                              is_on_value(view) ? "" : NULL,
                              is_on_type(view) ? "" : NULL,
                              offers_variables(view) ? "" : NULL};
    struct menu *menu = browser_menu(browser, subjects[OF_FUNCTION] ?: "Row", run_menu_row, view);
    for (size_t i = 0; i < ARRAY_SIZE(menu_rows); i++) {
        const char *subject = subjects[menu_rows[i].subject];
        if (!subject)
            continue;
        text_clear(&label);
        text_append(&label, menu_rows[i].label);
        if (label.bytes[label.length - 1] == ' ')
            (menu_rows[i].subject == OF_FUNCTION
                 ? text_append_function_name
                 : text_append_abbreviated)(&label, subject, MENU_NAME_WIDTH);
        const char *key = browser_key(browser, "function", menu_rows[i].action);
        menu_add(menu, text_string(&label), *key == ':' && key[1] ? NULL : key, (int)i);
    }
    menu_add_owner(menu, view, -1);
    text_deinit(&label);
    text_deinit(&name);
}

static void zoom_thread(struct view *view, int value UNUSED)
{
    if (!zoomed_out(view->browser, FILTER_TID))
        zoom_to_thread(view);
}

static const struct action rows[] = {
    {"own-code", "charge libraries to your code, or stop doing so", toggle_filter, FILTER_OWN_CODE,
     .hint = "own code", .hint_rank = -2, .is_useful = libraries_lead},
    {"annotate", "annotate the function", show_function_in, false, .hint = "annotate"},
    {"menu", "open the menu of this row", show_menu, .hint = "menu", .hint_rank = 1},
    {"calls", "show the function's callers and callees", show_function_in, .value = true},
    {"samples", "list the samples behind this row", show_samples, .hint = "samples",
     .hint_rank = 2},
    {"variables", "list its variables, to split its cost by one", show_variables,
     .hint = "variables", .hint_rank = 1, .is_useful = offers_variables},
    {"zoom-value", "keep only the samples with this row's value", zoom_to_value,
     .hint = "keep value", .hint_rank = -1, .is_useful = is_on_value},
    {"open-type", "show the layout of this row's type", .run = show_types},
    {"filter", "filter by name: a smart-case regex", ask_search, .hint = "filter"},
    {"zoom-object", "zoom to the object, or out again", filter_by_object, FILTER_DSO,
     .hint = "object", .hint_rank = 3},
    {"zoom-thread", "zoom to a thread, or out again", zoom_thread, .hint = "thread",
     .hint_rank = 3},
    {"zoom-kernel", "zoom to the kernel, or out again", toggle_filter, .value = FILTER_KERNEL},
    {"focus", "keep only stacks through the function", filter_by_function, FILTER_FOCUS,
     .hint = "focus", .hint_rank = 2},
    {"exclude", "drop stacks through the function", filter_by_function, FILTER_EXCLUDE,
     .hint = "exclude", .hint_rank = 3},
    {"hide", "hide the function; its caller gets its cost", filter_by_function,
     .value = FILTER_HIDE},
    {"focus-object", "keep only stacks through the object", filter_by_object,
     .value = FILTER_FOCUS_DSO},
    {"exclude-object", "drop stacks through the object", filter_by_object,
     .value = FILTER_EXCLUDE_DSO},
    {"hide-object", "hide the object's frames", filter_by_object, .value = FILTER_HIDE_DSO},
    {"fold-recursion", "fold recursion, or stop doing so", toggle_filter,
     .value = FILTER_FOLD_RECURSION},
    {"flip-owner", "count the function's file as yours, or a library's", .run = flip_owner},
    {"merge-templates", "merge template instances, or stop doing so", toggle_filter,
     .value = FILTER_MERGE_TEMPLATES},
    {"inlines", "show or hide inlined functions", toggle_inlines, .hint = "inlines",
     .hint_rank = 3},
    {"roots", "root stacks by process, by thread or by nothing", next_roots, .hint = "roots",
     .hint_rank = -1, .is_useful = shows_stacks_of_threads},
    {"relative", "percentages of the filtered samples, or all", .run = toggle_relative},
    {"shares", "in a diff, compare shares or absolute costs", toggle_shares, .hint = "shares",
     .is_useful = is_diff},
    {"percent-limit", "hide rows below a percentage", .run = ask_limit},
    {"full-name", "show the function's full name", .run = show_full_name},
    {0},
};

const struct action_table function_actions = {"function", "On a function", rows};
