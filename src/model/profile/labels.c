#include "model/profile/labels.h"

#include "model/profile/cache.h"

static void sets_deinit(void *sets)
{
    intern_deinit(sets);
}

/* Of struct sample_label. It does not change once the profile is built, and so is read without the
 * lock. */
static const struct cache_class sets_cache = {sizeof(struct intern_table), sets_deinit};

static int compare_labels(const void *left, const void *right, void *profile)
{
    const struct sample_label *a = left, *b = right;
    return strcmp(profile_string(profile, a->key), profile_string(profile, b->key))
               ?: strcmp(profile_string(profile, a->value), profile_string(profile, b->value));
}

uint32_t labels_set_of(struct profile *profile, struct sample_label *labels, size_t count)
{
    if (count > 1)
        qsort_r(labels, count, sizeof *labels, compare_labels, profile);
    struct intern_table *sets = profile_cache(profile, &sets_cache);
    uint32_t set = NO_LABELS;
    for (size_t i = count; i--;) {
        labels[i].rest = set;
        set = intern(sets, &labels[i], sizeof *labels) + 1;
    }
    return set;
}

const struct sample_label *labels_first(const struct profile *profile, uint32_t set)
{
    if (set == NO_LABELS)
        return NULL;
    const struct intern_table *sets = profile_cache(profile, &sets_cache);
    return (const struct sample_label *)sets->keys + set - 1;
}
