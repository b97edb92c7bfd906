#include "model/keys/sort_key.h"

unsigned sort_keys_needs(const struct sort_key *const *keys, size_t count)
{
    unsigned needs = 0;
    for (size_t i = 0; i < count; i++)
        needs |= keys[i]->needs;
    return needs;
}

int sort_key_order(const struct sort_key *key, const struct profile *profile, uint64_t a,
                   uint64_t b)
{
    if (a == b)
        return 0;
    if (key->order)
        return key->order(key, profile, a, b);
    if (key->is_numeric)
        return COMPARE(a, b);
    if (key->label == label_string)
        return strcmp(profile_string(profile, (uint32_t)a), profile_string(profile, (uint32_t)b));
    struct text left = {0};
    struct text right = {0};
    key->label(key, profile, a, &left);
    key->label(key, profile, b, &right);
    int order = strcmp(text_string(&left), text_string(&right));
    text_deinit(&left);
    text_deinit(&right);
    return order;
}

void label_string(const struct sort_key *key UNUSED, const struct profile *profile, uint64_t group,
                  struct text *out)
{
    text_append(out, profile_string(profile, (uint32_t)group));
}

void label_number(const struct sort_key *key UNUSED, const struct profile *profile UNUSED,
                  uint64_t group, struct text *out)
{
    text_append_decimal(out, group, 0, ' ');
}
