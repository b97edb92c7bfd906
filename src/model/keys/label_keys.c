#include "model/keys/label_keys.h"

#include "model/profile/labels.h"

static const char PREFIX[] = "label:", NONE[] = "-";

/* A key's `data` is the one label that it shows, or NULL. A sample may have it more than once. */
static uint64_t group_labels(const struct sort_key *key, struct profile *profile,
                             const struct key_input *input)
{
    struct text text = {0};
    labels_each (label, profile, input->context->labels) {
        const char *name = profile_string(profile, label->key);
        if (key->data && strcmp(key->data, name))
            continue;
        text_append(&text, text.length ? " " : "");
        if (!key->data)
            text_printf(&text, "%s=", name);
        text_append(&text, profile_string(profile, label->value));
    }
    text_append(&text, text.length ? "" : NONE);
    return profile_intern_text(profile, &text);
}

const struct sort_key label_keys[] = {
    {"labels", NULL, "Labels", "a pprof sample's labels; label:KEY is the value of one",
     KEY_CONTEXT, .group = group_labels, .label = label_string},
    {0},
};

const struct sort_key *named_label_keys_find(named_label_keys *keys, const char *name)
{
    if (strncmp(name, PREFIX, strlen(PREFIX)) || !name[strlen(PREFIX)])
        return NULL;
    vec_each (key, keys)
        if (!strcmp((*key)->name, name))
            return *key;
    struct sort_key *key = NEW(struct sort_key, 1);
    *key = label_keys[0];
    key->name = xstrdup(name);
    key->data = key->heading = key->name + strlen(PREFIX);
    return *vec_push(keys, key);
}

void named_label_keys_deinit(named_label_keys *keys)
{
    vec_each (key, keys) {
        free((char *)(*key)->name);
        free(*key);
    }
    vec_deinit(keys);
}
