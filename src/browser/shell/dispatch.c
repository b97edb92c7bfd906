#include "browser/shell/dispatch.h"

#include "browser/shell/action_tables.h"
#include "browser/shell/arrival.h"
#include "browser/shell/dialog_actions.h"
#include "browser/shell/global_actions.h"
#include "browser/shell/printing.h"
#include "browser/shell/timeline.h"
#include "browser/shell/timeline_actions.h"

static struct list *focused_list(struct view *view)
{
    return view->class->list ? view->class->list(view) : NULL;
}

void explorer_move(struct view *view, int movement)
{
    struct dialog *dialog = view->browser->dialog;
    if (!dialog && view->class->move && view->class->move(view, movement))
        return;
    struct list *list = dialog ? dialog_list(dialog) : focused_list(view);
    if (list)
        list_move(list, movement);
}

static bool is_global(const struct action *action, const char *name)
{
    return action == action_find("global", name);
}

static bool has_loaded(void *context)
{
    const struct explorer *explorer = context;
    return explorer->browser.view != &explorer->placeholder;
}

static bool is_about_session(const struct action *action)
{
    return is_global(action, "quit") || is_global(action, "suspend") ||
           is_global(action, "redraw") || is_global(action, "back");
}

static void run_action(struct explorer *explorer, const struct action *action)
{
    bool is_loading = !has_loaded(explorer);
    bool is_session = is_about_session(action);
    if (is_loading && !is_session)
        return;
    /* Under a menu or a pager, of the global keys only those that move or print go on working. */
    if (explorer->browser.dialog && is_global(action, action->name) && !is_session &&
        action->run != explorer_move &&
        !(action->run == print_view && explorer->browser.dialog->kind == DIALOG_PAGER))
        return;
    explorer->is_touched |= !is_loading;
    /* Until the next frame, a click must not reach the actions of a view that has been left. */
    explorer->hotspots.count = 0;
    action->run(explorer->browser.view, action->value);
}

static void keep_until_loaded(struct explorer *explorer, uint32_t key)
{
    struct browser *browser = &explorer->browser;
    loop_postpone(&browser->loop, &(struct input_event){.kind = INPUT_KEY, .key = key}, has_loaded);
    browser_say(browser, "Your keys wait until this has loaded; %s quits",
                browser_key(browser, "global", "quit"));
}

static void take_key(struct explorer *explorer, uint32_t key)
{
    struct scopes scopes = explorer_scopes(explorer);
    const struct action *action = scopes_action(&scopes, &explorer->keymap, key);
    bool is_typing = explorer->browser.dialog && explorer->browser.dialog->kind == DIALOG_PROMPT;
    bool may_be_text = key_is_text(key) && loop_may_be_typing(&explorer->browser.loop);
    /* Between two profiles of a live recording, going back must not become quitting. */
    bool goes_back = explorer->browser.is_live && explorer->is_touched && is_global(action, "back");
    if (!has_loaded(explorer) && (may_be_text || goes_back || !is_about_session(action))) {
        keep_until_loaded(explorer, key);
    } else if (is_typing && key_is_text(key)) {
        prompt_type(&explorer->browser.dialog->prompt, key);
    } else if (action) {
        run_action(explorer, action);
    } else if (!explorer->browser.dialog) {
        struct text name = {0};
        text_append_key_name(&name, key);
        browser_say(&explorer->browser, "%s does nothing here; %s lists the keys",
                    text_string(&name), browser_key(&explorer->browser, "global", "help"));
        text_deinit(&name);
    }
}

static void take_mouse(struct explorer *explorer, struct mouse mouse)
{
    struct view *view = explorer->browser.view;
    vec_each (spot, &explorer->hotspots) {
        if (mouse.action == MOUSE_PRESS && rect_holds(spot->rect, mouse.x, mouse.y)) {
            run_action(explorer, spot->action);
            return;
        }
    }
    if (view == &explorer->placeholder)
        return;
    explorer->is_touched = true;
    if (explorer->browser.dialog) {
        dialog_take_mouse(explorer, mouse);
        return;
    }
    if (timeline_take_mouse(explorer->timeline, mouse) ||
        (view->class->mouse && view->class->mouse(view, mouse)))
        return;
    struct list *list = focused_list(view);
    if (list && list_mouse(list, mouse))
        take_key(explorer, INPUT_KEY_ENTER);
}

void explorer_take_input(void *context, const struct input_event *input)
{
    struct explorer *explorer = context;
    if (input->kind == INPUT_KEY || input->mouse.action == MOUSE_PRESS)
        line_clear(&explorer->browser.message);
    if (input->kind == INPUT_KEY)
        take_key(explorer, input->key);
    else
        take_mouse(explorer, input->mouse);
    explorer_adopt_arrival(explorer);
}

enum chore_verdict explorer_judge_key(void *context, uint32_t key)
{
    const struct explorer *explorer = context;
    const struct action *action =
        scopes_action(&(struct scopes){{&global_actions}}, &explorer->keymap, key);
    if (is_global(action, "undo"))
        return CHORE_CANCEL;
    return is_global(action, "quit") ? CHORE_QUIT : CHORE_GO_ON;
}

void explorer_quit(struct view *view, int value UNUSED)
{
    view->browser->loop.quit = true;
}
