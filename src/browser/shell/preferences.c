#include "browser/shell/preferences.h"

#include "browser/shell/action_tables.h"
#include "ui/shipped.h"

#include <strings.h>

static const void *find_in_keymap(const char *scope, const char *name, struct error *error)
{
    const struct action *action = action_find(scope, name);
    if (!action)
        error_format(error, "[%s] has no action called '%s'; the help screen names them all", scope,
                     name);
    return action;
}

void keymap_init_default(struct keymap *keymap)
{
    struct error error;
    *keymap = (struct keymap){.find_action = find_in_keymap};
    if (!shipped_parse("keymaps", "default", keymap_take_entry, keymap, &error))
        fatal(error.message);
}

/* `SCOPE.ACTION = KEYS`, or `ACTION = KEYS` for every scope that has it. */
static bool take_keys(struct keymap *keymap, const struct ini_entry *entry, struct error *error)
{
    const char *dot = strchr(entry->name, '.');
    char *scope = dot ? xstrndup(entry->name, dot - entry->name) : NULL;
    const struct action_table *table;
    bool found = false;
    bool bound = true;
    for (size_t i = 0; bound && (table = action_table_at(i)); i++) {
        const struct action *action = action_find(table->scope, dot ? dot + 1 : entry->name);
        if (action && (!scope || !strcasecmp(scope, table->scope))) {
            found = true;
            bound = keymap_bind(keymap, action, entry, error);
        }
    }
    free(scope);
    if (!found)
        return error_set(error, "no action is called '%s'; write ACTION = KEYS, as in print = p P",
                         entry->name);
    return bound;
}

static bool take_switch(const char *value, bool *on, struct error *error)
{
    static const char *const words[] = {"no", "yes", "off", "on", "false", "true", "0", "1"};
    for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
        if (!strcasecmp(value, words[i])) {
            *on = i % 2;
            return true;
        }
    }
    return error_set(error, "expected yes or no, not '%s'", value);
}

static bool take_ui(struct explorer *explorer, const struct ini_entry *entry, bool *use_mouse,
                    struct error *error)
{
    if (!strcasecmp(entry->name, "theme"))
        return theme_load(&explorer->theme, entry->value, error);
    if (!strcasecmp(entry->name, "keymap"))
        return named_file_parse("keymaps", entry->value, keymap_take_entry, &explorer->keymap,
                                error);
    if (!strcasecmp(entry->name, "mouse"))
        return take_switch(entry->value, use_mouse, error);
    return error_set(error, "[ui] has theme, keymap and mouse, but no '%s'", entry->name);
}

static bool take_override(struct explorer *explorer, const struct ini_entry *entry,
                          struct error *error)
{
    if (!strcasecmp(entry->section, "colors"))
        return theme_take_entry(&explorer->theme, entry, error);
    if (!strcasecmp(entry->section, "keys"))
        return take_keys(&explorer->keymap, entry, error);
    return error_set(error, "no section is called [%s]", entry->section);
}

bool explorer_read_preferences(struct explorer *explorer, bool *use_mouse, struct error *error)
{
    const struct explore_request *request = explorer->browser.request;
    keymap_init_default(&explorer->keymap);
    if (!theme_load(&explorer->theme, "dark", error))
        return false;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < request->config_count; i++) {
            const struct ini_entry *entry = &request->config[i];
            bool is_ui = !strcasecmp(entry->section, "ui");
            if (is_ui == (pass == 0) && !(is_ui ? take_ui(explorer, entry, use_mouse, error)
                                                : take_override(explorer, entry, error)))
                return error_prefix(error, "%s:%d", entry->file, entry->line);
        }
    }
    return true;
}

void explorer_apply_theme(struct explorer *explorer)
{
    struct display *display = explorer->browser.loop.display;
    if (display->class->set_theme)
        display->class->set_theme(display, &explorer->theme);
}
