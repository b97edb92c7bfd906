#include "ui/keymap.h"

#include "ui/input.h"

static void unbind(struct keymap *keymap, const void *action)
{
    size_t kept = 0;
    vec_each (binding, &keymap->bindings)
        if (binding->action != action)
            keymap->bindings.items[kept++] = *binding;
    keymap->bindings.count = kept;
}

static bool bind_keys(struct keymap *keymap, const void *action, const char *keys,
                      struct error *error)
{
    char *words = xstrdup(keys);
    bool known = true;
    unbind(keymap, action);
    for (char *rest, *word = strtok_r(words, " \t", &rest); word && known;
         word = strtok_r(NULL, " \t", &rest)) {
        uint32_t key = key_named(word);
        if (key)
            vec_push(&keymap->bindings, {key, action});
        else
            known = error_set(error,
                              "no key is called '%s'; write keys apart by spaces, such as: "
                              "x Enter Space PgDn F2 Ctrl-X",
                              word);
    }
    free(words);
    return known;
}

/* `#` and the quotes are keys too, so they have their other meaning only where that fails. */
bool keymap_bind(struct keymap *keymap, const void *action, const struct ini_entry *entry,
                 struct error *error)
{
    return bind_keys(keymap, action, entry->literal, error) ||
           bind_keys(keymap, action, entry->value, error) ||
           (*entry->literal == '#' && bind_keys(keymap, action, "", error));
}

bool keymap_take_entry(void *keymap, const struct ini_entry *entry, struct error *error)
{
    const void *action = ((struct keymap *)keymap)->find_action(entry->section, entry->name, error);
    return action && keymap_bind(keymap, action, entry, error);
}

const void *keymap_action(const struct keymap *keymap, uint32_t key, action_test applies,
                          const void *context)
{
    for (size_t i = keymap->bindings.count; i-- > 0;) {
        const struct binding *binding = &keymap->bindings.items[i];
        if (binding->key == key && applies(context, binding->action))
            return binding->action;
    }
    return NULL;
}

uint32_t keymap_key(const struct keymap *keymap, const void *action, size_t index,
                    action_test applies, const void *context)
{
    vec_each (binding, &keymap->bindings)
        if (binding->action == action &&
            keymap_action(keymap, binding->key, applies, context) == action && !index--)
            return binding->key;
    return 0;
}

void keymap_deinit(struct keymap *keymap)
{
    vec_deinit(&keymap->bindings);
}
