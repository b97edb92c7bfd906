#include "cli/row_keys.h"

#include "model/rows/key_table.h"

static bool add_key(struct row_keys *keys, const char *name, struct error *error)
{
    const struct sort_key *key = sort_key_find(name);
    if (!key || key->level == KEY_BRANCH)
        return error_set(error, "no key for samples is called '%s'", name);
    for (size_t i = 0; i < keys->count; i++)
        if (keys->keys[i] == key)
            return true;
    if (keys->count == MAX_SORT_KEYS)
        return error_set(error, "at most %d sort keys can be used at once", MAX_SORT_KEYS);
    keys->keys[keys->count++] = key;
    keys->needs |= key->needs;
    return true;
}

bool row_keys_parse(void *field, const char *value, struct error *error)
{
    struct row_keys *keys = field;
    *keys = (struct row_keys){0};
    char *names = xstrdup(value);
    bool good = true;
    for (char *rest = names, *name; good && (name = strsep(&rest, ", "));)
        good = !*name || add_key(keys, name, error);
    free(names);
    return good && (keys->count || error_set(error, "name at least one key"));
}

void row_keys_list(struct text *out)
{
    const struct sort_key *key;
    for (size_t i = 0; (key = sort_key_at(i)); i++)
        if (key->level != KEY_BRANCH)
            text_printf(out, "%s ", key->name);
}
