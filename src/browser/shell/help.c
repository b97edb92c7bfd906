#include "browser/shell/help.h"
#include "browser/kit/format.h"

#include "browser/shell/action_tables.h"
#include "browser/shell/dialog_actions.h"
#include "browser/shell/timeline_actions.h"

#include <strings.h>

enum { KEYS_WIDTH = 12, HELP_WIDTH = 45 };

static void add_table(struct explorer *explorer, struct pager *pager, const struct scopes *scopes,
                      const struct action_table *table)
{
    struct text keys = {0};
    if (pager->lines.count)
        pager_add_line(pager);
    struct line *line = pager_add_line(pager);
    line_add(line, ROLE_SORTED_HEADING, table->title);
    line_pad(line, KEYS_WIDTH + HELP_WIDTH + 2);
    line_printf(line, ROLE_DIM, "[%s]", table->scope);
    for (const struct action *action = table->rows; action->name; action++) {
        text_clear(&keys);
        text_append_keys(&keys, &explorer->keymap, scopes, action, SIZE_MAX);
        line = pager_add_line(pager);
        line_add(line, ROLE_KEY, text_string(&keys));
        if (line->width > KEYS_WIDTH)
            line = pager_add_line(pager);
        line_pad(line, KEYS_WIDTH);
        line_printf(line, ROLE_NORMAL, " %-*s ", HELP_WIDTH, action->help);
        line_add(line, ROLE_DIM, action->name);
    }
    text_deinit(&keys);
}

void show_help(struct view *view, int value UNUSED)
{
    struct explorer *explorer = explorer_of(view->browser);
    struct scopes scopes = explorer_scopes(explorer);
    struct pager *pager = browser_pager(&explorer->browser, "Keys, and their actions' names");
    for (const struct action_table **table = scopes.tables; *table; table++)
        add_table(explorer, pager, &scopes, *table);
    if (scopes.tables[0] != &timeline_actions)
        add_table(explorer, pager, &(struct scopes){{&timeline_actions}}, &timeline_actions);
    add_table(explorer, pager, &(struct scopes){{&prompt_actions}}, &prompt_actions);
    pager_add_line(pager);
    line_add(pager_add_line(pager), ROLE_NORMAL,
             "A name that ends in " INLINED_MARK " is of an inlined function.");
}

static struct scopes scopes_under_prompt(struct view *view)
{
    return explorer_scopes_under_dialog(explorer_of(view->browser));
}

static void offer_actions(void *view, struct completions *completions)
{
    struct text *typed = &((struct view *)view)->browser->dialog->prompt.before;
    if (strchr(text_string(typed), ' '))
        return;
    struct scopes scopes = scopes_under_prompt(view);
    for (const struct action_table **table = scopes.tables; *table; table++)
        for (const struct action *action = (*table)->rows; action->name; action++)
            completions_offer(completions, action->name);
}

/* The action with that name, or the only one whose name starts so. */
static const struct action *action_called(struct view *view, const char *name, size_t length)
{
    struct scopes scopes = scopes_under_prompt(view);
    const struct action *started = NULL;
    size_t started_count = 0;
    for (const struct action_table **table = scopes.tables; *table; table++) {
        for (const struct action *action = (*table)->rows; action->name; action++) {
            if (strncasecmp(action->name, name, length))
                continue;
            if (!action->name[length])
                return action;
            started = action;
            started_count++;
        }
    }
    return started_count == 1 ? started : NULL;
}

static bool run_command(void *context, const char *text, struct error *error)
{
    struct view *view = context;
    struct explorer *explorer = explorer_of(view->browser);
    text += strspn(text, " ");
    size_t length = strcspn(text, " ");
    const char *argument = text + length + strspn(text + length, " ");
    if (!length)
        return true;
    const struct action *action = action_called(view, text, length);
    if (!action)
        return error_set(error, "No action here is called '%.*s'", (int)length, text);
    action->run(view, action->value);
    if (*argument && explorer->browser.dialog)
        explorer_answer_dialog(explorer, argument);
    else if (*argument)
        browser_warn(view->browser, "%s takes no text; it acted without '%s'", action->name,
                     argument);
    return true;
}

void show_command_prompt(struct view *view, int value UNUSED)
{
    browser_prompt(view->browser, &(struct prompt_request){.label = ":",
                                                           .accept = run_command,
                                                           .complete = offer_actions,
                                                           .context = view});
}
