#include "browser/shell/tabs.h"

#include "browser/shell/explore.h"
#include "browser/shell/filtering.h"
#include "browser/shell/handover.h"
#include "model/rows/hottest.h"

#include <strings.h>

#define OWN_TAB(name, ...) {&name##_view, VIEW_##name, "view-" #name},
#define SHARED_TAB(name, twin) {&name##_view, VIEW_##twin, "view-" #twin},
const struct tab tabs[VIEW_COUNT] = {EACH_VIEW(OWN_TAB, SHARED_TAB)};

const char *explorer_view_name(size_t index)
{
    return index < VIEW_COUNT ? tabs[index].class->name : NULL;
}

const struct view_class *explorer_view_named(const char *name)
{
    for (size_t i = 0; i < VIEW_COUNT; i++)
        if (!strcasecmp(tabs[i].class->name, name))
            return tabs[i].class;
    return NULL;
}

static void aim_at_selected_function(struct browser *browser)
{
    sample_origin_clear(&browser->samples);
    if (browser->selected.function != NO_ID)
        sample_origin_aim(&browser->samples, browser->profile, browser->selected.function);
}

/* Most views are about one function, so they get one even if the last row had none. */
static void put_on_screen(struct explorer *explorer, struct view *view)
{
    struct browser *browser = &explorer->browser;
    if (browser->selected.function == NO_ID && view->class != &report_view &&
        view->class != &types_view)
        browser_select(browser,
                       hottest_function(browser->scene->selection, browser->scene->series));
    explorer->browser.view = view;
    explorer->wanted_view = view->class;
}

static void destroy_view(struct explorer *explorer, size_t tab)
{
    if (explorer->views[tab])
        tabs[tab].class->destroy(explorer->views[tab]);
    explorer->views[tab] = NULL;
    outline_place_deinit(&explorer->places[tab].outline);
}

void explorer_create_views(struct explorer *explorer)
{
    struct browser *browser = &explorer->browser;
    struct view *first = NULL;
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        const struct view_class *class = tabs[i].class;
        if (class->exists && !class->exists(browser)) {
            destroy_view(explorer, i);
            continue;
        }
        if (!explorer->views[i]) {
            explorer->views[i] = class->create(browser);
            *explorer->views[i] = (struct view){class, browser};
            explorer_restore_place(explorer, i);
        }
        if (!first || class == explorer->wanted_view)
            first = explorer->views[i];
    }
    const struct view_class *wanted = explorer->wanted_view;
    if (first->class != wanted && !browser->is_live)
        browser_warn(browser, "This recording has nothing for the %s view",
                     explorer->wanted_view->title);
    if (!browser->is_live || !explorer->is_touched)
        aim_at_selected_function(browser);
    put_on_screen(explorer, first);
    /* The samples for it may yet come. */
    if (browser->is_live && !explorer->is_touched)
        explorer->wanted_view = wanted;
}

void explorer_destroy_views(struct explorer *explorer)
{
    for (size_t i = 0; i < VIEW_COUNT; i++)
        destroy_view(explorer, i);
    explorer->browser.view = &explorer->placeholder;
}

static void refresh(struct view *view)
{
    if (view->class->refresh)
        view->class->refresh(view);
}

void explorer_refresh_views(struct explorer *explorer)
{
    refresh(explorer->browser.view);
    for (size_t i = 0; i < VIEW_COUNT; i++)
        if (explorer->views[i] && explorer->views[i] != explorer->browser.view &&
            tabs[i].class->flag)
            refresh(explorer->views[i]);
}

bool explorer_switch(struct explorer *explorer, const struct view_class *class)
{
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        if (tabs[i].class == class && explorer->views[i]) {
            put_on_screen(explorer, explorer->views[i]);
            refresh(explorer->browser.view);
            return true;
        }
    }
    return false;
}

void explorer_show(struct browser *browser, const char *name)
{
    const struct view_class *class = explorer_view_named(name);
    struct explorer *explorer = explorer_of(browser);
    struct step step = {.view = explorer->browser.view->class, .selected = browser->selected};
    if (explorer_switch(explorer, class) && class != step.view)
        vec_push(&explorer->steps, step);
}

/* The first view with NUMBER, or the one after the view on screen if that has it too. */
static const struct view_class *view_numbered(const struct explorer *explorer, int number)
{
    const struct view_class *first = NULL;
    bool passed_current = false;
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        if (tabs[i].number != number || !explorer->views[i])
            continue;
        if (passed_current)
            return tabs[i].class;
        first = first ?: tabs[i].class;
        passed_current = explorer->views[i] == explorer->browser.view;
    }
    return first;
}

void explorer_switch_to_number(struct explorer *explorer, int number)
{
    const struct view_class *class = view_numbered(explorer, number);
    if (!class) {
        browser_say(&explorer->browser, "This recording has nothing for that view");
        return;
    }
    for (size_t i = explorer->steps.count; i-- > 0;) {
        explorer->steps.items[i].view = NULL;
        if (!step_changed_question(&explorer->steps.items[i]))
            explorer_drop_step(explorer, i);
    }
    if (number == VIEW_script)
        aim_at_selected_function(&explorer->browser);
    explorer_switch(explorer, class);
}

void explorer_show_samples(struct explorer *explorer)
{
    struct view *view = explorer->browser.view;
    struct sample_origin *origin = &explorer->browser.samples;
    if (view->class->samples_behind) {
        sample_origin_clear(origin);
        view->class->samples_behind(view, origin);
    } else {
        aim_at_selected_function(&explorer->browser);
    }
    browser_show(&explorer->browser, "script");
}

/* Where q quits. */
static bool is_at_the_top(const struct explorer *explorer)
{
    const struct view_class *class = explorer->browser.view->class;
    return class == &report_view || class == explorer->browser.request->view ||
           explorer->browser.view == &explorer->placeholder;
}

bool explorer_can_go_back(const struct explorer *explorer)
{
    vec_each (step, &explorer->steps)
        if (step->view)
            return true;
    return !is_at_the_top(explorer);
}

bool explorer_go_back(struct explorer *explorer)
{
    for (size_t i = explorer->steps.count; i-- > 0;) {
        struct step step = explorer->steps.items[i];
        if (step.view && step_changed_question(&step)) {
            while (explorer->steps.count > i)
                explorer_undo_step(explorer);
            return true;
        }
        if (step.view) {
            explorer_drop_step(explorer, i);
            explorer->browser.selected = step.selected;
            return explorer_switch(explorer, step.view);
        }
    }
    return !is_at_the_top(explorer) &&
           (explorer_switch(explorer, explorer->browser.request->view) ||
            explorer_switch(explorer, &report_view));
}
