#include "browser/shell/action_tables.h"

#include "browser/shell/dialog_actions.h"
#include "browser/shell/explore.h"
#include "browser/shell/function_actions.h"
#include "browser/shell/global_actions.h"
#include "browser/shell/live_actions.h"
#include "browser/shell/preferences.h"
#include "browser/shell/tabs.h"
#include "browser/shell/timeline.h"
#include "browser/shell/timeline_actions.h"
#include "browser/shell/wait_actions.h"

#include <strings.h>

typedef VEC(const struct action_table *) table_list;

static void add_table(table_list *list, const struct action_table *table)
{
    vec_each (known, list)
        if (*known == table)
            return;
    vec_push(list, table);
}

static struct scopes view_scopes(const struct view_class *class, bool is_live)
{
    struct scopes scopes = {0};
    size_t count = 0;
    if (class->function_keys == FUNCTION_KEYS_FIRST)
        scopes.tables[count++] = &function_actions;
    for (size_t i = 0; i < ARRAY_SIZE(class->actions) && class->actions[i]; i++)
        scopes.tables[count++] = class->actions[i];
    if (class->function_keys == FUNCTION_KEYS_LAST)
        scopes.tables[count++] = &function_actions;
    scopes.tables[count++] = &wait_actions;
    if (is_live)
        scopes.tables[count++] = &live_actions;
    scopes.tables[count] = &global_actions;
    return scopes;
}

const struct action_table *action_table_at(size_t index)
{
    static table_list all;
    if (!all.count) {
        add_table(&all, &global_actions);
        for (size_t i = 0; i < VIEW_COUNT; i++) {
            struct scopes scopes = view_scopes(tabs[i].class, false);
            for (const struct action_table **table = scopes.tables; *table; table++)
                add_table(&all, *table);
        }
        add_table(&all, &live_actions);
        add_table(&all, &timeline_actions);
        add_table(&all, &dialog_actions);
        add_table(&all, &prompt_actions);
    }
    return index < all.count ? all.items[index] : NULL;
}

const struct action *action_find(const char *scope, const char *name)
{
    const struct action_table *table;
    for (size_t i = 0; (table = action_table_at(i)); i++)
        if (!strcasecmp(table->scope, scope))
            for (const struct action *action = table->rows; action->name; action++)
                if (!strcasecmp(action->name, name))
                    return action;
    return NULL;
}

struct scopes explorer_scopes_under_dialog(const struct explorer *explorer)
{
    if (timeline_is_open(explorer->timeline))
        return (struct scopes){{&timeline_actions, &global_actions}};
    return view_scopes(explorer->browser.view->class, explorer->following);
}

struct scopes explorer_scopes(const struct explorer *explorer)
{
    if (explorer->browser.dialog && explorer->browser.dialog->kind == DIALOG_PROMPT)
        return (struct scopes){{&prompt_actions}};
    if (explorer->browser.dialog)
        return (struct scopes){{&dialog_actions, &global_actions}};
    return explorer_scopes_under_dialog(explorer);
}

static bool is_in_scopes(const void *scopes, const void *action)
{
    for (const struct action_table *const *table = ((const struct scopes *)scopes)->tables; *table;
         table++)
        for (const struct action *row = (*table)->rows; row->name; row++)
            if (row == action)
                return true;
    return false;
}

const struct action *scopes_action(const struct scopes *scopes, const struct keymap *keymap,
                                   uint32_t key)
{
    return keymap_action(keymap, key, is_in_scopes, scopes);
}

bool text_append_keys(struct text *text, const struct keymap *keymap, const struct scopes *scopes,
                      const struct action *action, size_t count)
{
    size_t index = 0;
    for (uint32_t key;
         index < count && (key = keymap_key(keymap, action, index, is_in_scopes, scopes));) {
        if (index++)
            text_append_char(text, ' ');
        text_append_key_name(text, key);
    }
    return index > 0;
}

const char *explorer_key(struct browser *browser, const char *scope, const char *name)
{
    struct explorer *explorer = explorer_of(browser);
    struct text *text =
        &explorer->key_names[explorer->next_key_name++ % ARRAY_SIZE(explorer->key_names)];
    struct scopes scopes = view_scopes(explorer->browser.view->class, explorer->following);
    text_clear(text);
    if (!text_append_keys(text, &explorer->keymap, &scopes, action_find(scope, name), 1))
        text_printf(text, ":%s", name);
    return text_string(text);
}

void explorer_list_keys(explorer_key_visitor visit, void *context)
{
    struct keymap keymap;
    struct text keys = {0};
    const struct action_table *table;
    keymap_init_default(&keymap);
    for (size_t i = 0; (table = action_table_at(i)); i++) {
        for (const struct action *action = table->rows; action->name; action++) {
            text_clear(&keys);
            text_append_keys(&keys, &keymap, &(struct scopes){{table}}, action, SIZE_MAX);
            visit(context, table->title, action->name, text_string(&keys), action->help);
        }
    }
    text_deinit(&keys);
    keymap_deinit(&keymap);
}
