/* Finding actions: among all tables, and among those that apply just now. */
#pragma once

#include "browser/shell/explorer.h"

/* The Nth table of all, or NULL after the last. */
const struct action_table *action_table_at(size_t index);
const struct action *action_find(const char *scope, const char *name);
/* The tables that apply now, narrowest first, ended by NULL. */
struct scopes {
    const struct action_table *tables[10];
};
struct scopes explorer_scopes(const struct explorer *explorer);
struct scopes explorer_scopes_under_dialog(const struct explorer *explorer);
const struct action *scopes_action(const struct scopes *scopes, const struct keymap *keymap,
                                   uint32_t key);
/* Appends the first COUNT keys that run ACTION. False if there is none. */
bool text_append_keys(struct text *text, const struct keymap *keymap, const struct scopes *scopes,
                      const struct action *action, size_t count);
/* For browser_key. */
const char *explorer_key(struct browser *browser, const char *scope, const char *name);

/* For the manual: every action, table by table, with its default keys, such as "p P". */
typedef void (*explorer_key_visitor)(void *context, const char *table_title, const char *action,
                                     const char *keys, const char *help);
void explorer_list_keys(explorer_key_visitor visit, void *context);
