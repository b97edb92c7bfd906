#include "model/keys/sample_groups.h"

#include "model/profile/cache.h"

/* The groups of a sort key that needs the samples' records. */
struct key_column {
    const struct sort_key *key;
    uint32_t *codes;            /* by sample */
    struct intern_table groups; /* by code */
};

typedef VEC(struct key_column) key_columns;

static void drop_columns(key_columns *columns, size_t first)
{
    for (size_t i = first; i < columns->count; i++) {
        free(columns->items[i].codes);
        intern_deinit(&columns->items[i].groups);
    }
    columns->count = first;
}

static void columns_deinit(void *cache)
{
    key_columns *columns = cache;
    drop_columns(columns, 0);
    vec_deinit(columns);
}

static const struct cache_class columns_cache = {sizeof(key_columns), columns_deinit};

static struct key_input input_for(const struct profile *profile, sample_index sample)
{
    bucket_id id = profile->samples.bucket[sample];
    const struct bucket *bucket = &profile->buckets[id];
    return (struct key_input){&profile->contexts[bucket->context], bucket->frame, id,
                              .sample = sample};
}

static const struct key_column *column_of(const key_columns *kept, const struct sort_key *key)
{
    vec_each (column, kept)
        if (column->key == key)
            return column;
    return NULL;
}

/* Fills the columns from FIRST on, in one pass over the records. */
static bool fill_columns(struct profile *profile, key_columns *kept, size_t first, struct job *job)
{
    struct key_column *columns = kept->items;
    size_t end = kept->count;
    struct sample_reader *reader = sample_reader_create(profile);
    job_begin_stage(job, "Reading sample fields", profile->samples.count);
    for (sample_index i = 0; i < profile->samples.count && !job_cancelled(job); i++) {
        struct full_sample record;
        struct key_input input = input_for(profile, i);
        input.record = sample_read(reader, i, &record) ? &record : NULL;
        for (struct key_column *column = columns + first; column < columns + end; column++)
            column->codes[i] =
                intern_u64(&column->groups, column->key->group(column->key, profile, &input));
        job_advance(job, 1);
    }
    sample_reader_destroy(reader);
    if (!job_cancelled(job))
        return true;
    drop_columns(kept, first);
    return false;
}

bool sample_groups_init(struct sample_groups *groups, struct profile *profile,
                        const struct sort_key *const *keys, size_t count, struct job *job)
{
    *groups = (struct sample_groups){profile, keys, .count = count};
    key_columns *kept = profile_cache(profile, &columns_cache);
    size_t known = kept->count;
    for (size_t i = 0; i < count; i++)
        if (keys[i]->level == KEY_SAMPLE && keys[i]->needs & NEEDS_RECORD &&
            !column_of(kept, keys[i]))
            vec_push(kept, {keys[i], .codes = NEW(uint32_t, profile->samples.count)});
    if (kept->count > known && !fill_columns(profile, kept, known, job))
        return false;
    for (size_t i = 0; i < count; i++) {
        groups->columns[i] = column_of(kept, keys[i]);
        if (keys[i]->column && !(groups->own_columns[i] = keys[i]->column(keys[i], profile, job)))
            return false;
    }
    return true;
}

uint64_t sample_group(const struct sample_groups *groups, size_t key, sample_index sample)
{
    if (groups->own_columns[key])
        return groups->own_columns[key][sample];
    const struct key_column *column = groups->columns[key];
    if (column)
        return ((const uint64_t *)column->groups.keys)[column->codes[sample]];
    struct key_input input = input_for(groups->profile, sample);
    return groups->keys[key]->group(groups->keys[key], groups->profile, &input);
}
