#include "model/memory/type_keys.h"

#include "model/memory/data_address.h"
#include "model/memory/sampled_accesses.h"
#include "model/profile/cache.h"

#include <inttypes.h>

enum { KEY_TYPE, KEY_OFFSET, KEY_CACHE_LINE, TYPE_KEYS };

struct type_columns {
    uint32_t *labels[TYPE_KEYS]; /* string ids, by sample */
};

static void columns_deinit(void *cache)
{
    for (size_t i = 0; i < TYPE_KEYS; i++)
        free(((struct type_columns *)cache)->labels[i]);
}

static const struct cache_class columns_cache = {sizeof(struct type_columns), columns_deinit};

static uint32_t label_access(struct profile *profile, size_t key, const struct data_access *access)
{
    struct text label = {0};
    if (key == KEY_OFFSET)
        access_describe(access, &label);
    else
        text_append(&label, access_type_name(access));
    if (key == KEY_CACHE_LINE && access && access->kind == DATA_TYPED) {
        uint32_t line_size = cache_line_size(profile->inputs[0]);
        text_printf(&label, ": cache-line %" PRIu64, access->place.offset / line_size);
        /* The index is not known. */
        if (access->place.span > line_size - access->place.offset % line_size)
            text_append(&label, " or later");
    }
    return profile_intern_text(profile, &label);
}

static const uint32_t *type_column(const struct sort_key *key, struct profile *profile,
                                   struct job *job)
{
    size_t index = (size_t)(key - type_keys);
    uint32_t **column =
        &((struct type_columns *)profile_cache(profile, &columns_cache))->labels[index];
    const struct sampled_accesses *accesses = *column ? NULL : sampled_accesses_of(profile, job);
    if (!accesses)
        return *column;
    uint32_t unknown = label_access(profile, index, NULL);
    uint32_t *of_frame = NEW(uint32_t, profile->frame_count + 1);
    for (frame_id i = 0; i < profile->frame_count; i++)
        if (accesses->by_frame[i])
            of_frame[i] = label_access(profile, index, accesses->by_frame[i]);
    *column = NEW(uint32_t, profile->samples.count + 1);
    for (sample_index i = 0; i < profile->samples.count; i++)
        (*column)[i] = sample_access(accesses, profile, i)
                           ? of_frame[sample_bucket(profile, i)->frame]
                           : unknown;
    free(of_frame);
    return *column;
}

#define OF_ACCESS KEY_SAMPLE, NEEDS_SAMPLES, .label = label_string, .column = type_column

const struct sort_key type_keys[] = {
    [KEY_TYPE] = {"type", NULL, "Data Type", "the type of the data that was accessed", OF_ACCESS},
    [KEY_OFFSET] = {"typeoff", NULL, "Data Type Offset", "its field", OF_ACCESS},
    [KEY_CACHE_LINE] = {"typecln", NULL, "Data Type Cacheline", "the cache line within that type",
                        OF_ACCESS},
    {0},
};

bool is_type_key(const struct sort_key *key)
{
    return key->column == type_column;
}
