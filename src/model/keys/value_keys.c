#include "model/keys/value_keys.h"

#include "model/keys/number_ranges.h"
#include "model/machine/value_reader.h"
#include "model/profile/cache.h"

enum { SAMPLES_PER_TASK = 2048, MOST_EXACT_NUMBERS = 24 };

static const char EXACT_PREFIX[] = "exact:";

/* A value, with its text in place of a name or a string. */
struct kept_value {
    uint64_t kind, bits;
};

struct value_column {
    uint32_t key_name; /* a string id */
    uint32_t *labels;  /* by sample; likewise */
};

typedef VEC(struct value_column) value_columns;

struct value_worker {
    struct sample_reader *samples;
    struct value_reader *values;
    struct intern_table distinct;
    struct text text;
    uint32_t *merged; /* the ids of `distinct` among all workers' */
};

struct filling {
    struct profile *profile;
    struct job *job;
    struct value_path path;
    uint32_t *codes; /* by sample: ids of the worker that had its task */
    uint8_t *worker_of_task;
    struct value_worker workers[MAX_WORKERS];
};

static void columns_deinit(void *cache)
{
    vec_each (column, (value_columns *)cache)
        free(column->labels);
    vec_deinit((value_columns *)cache);
}

static const struct cache_class columns_cache = {sizeof(value_columns), columns_deinit};

static bool is_text(enum value_kind kind)
{
    return kind == VALUE_NAME || kind == VALUE_STRING;
}

static void read_values(void *context, size_t task, unsigned index)
{
    struct filling *filling = context;
    struct profile *profile = filling->profile;
    struct value_worker *worker = &filling->workers[index];
    if (!worker->samples)
        *worker = (struct value_worker){sample_reader_create(profile),
                                        value_reader_create(&filling->path)};
    filling->worker_of_task[task] = index;
    size_t end = MIN((task + 1) * SAMPLES_PER_TASK, profile->samples.count);
    for (size_t i = task * SAMPLES_PER_TASK; i < end; i++) {
        struct full_sample sample;
        struct value value;
        value.kind = VALUE_UNAVAILABLE;
        if (sample_read(worker->samples, i, &sample))
            value_reader_read(worker->values, &sample, &value);
        struct kept_value kept = {value.kind, value_is_known(value.kind) ? value.bits : 0};
        if (is_text(value.kind)) {
            text_clear(&worker->text);
            value_format(&value, &worker->text);
            kept.bits = profile_intern(profile, text_string(&worker->text));
        }
        filling->codes[i] = intern(&worker->distinct, &kept, sizeof kept);
    }
    job_advance(filling->job, end - task * SAMPLES_PER_TASK);
}

/* Pointers and enumerators name things, so ranges of them would mean nothing. */
static bool is_quantity(struct kept_value value, long double *number)
{
    return value.kind >= VALUE_SIGNED && value.kind <= VALUE_DOUBLE &&
           value_number(value.kind, value.bits, number);
}

/* Stays empty if the numbers are few. */
static void choose_ranges(const struct kept_value *values, size_t count,
                          struct number_ranges *ranges)
{
    VEC(long double) numbers = {0};
    bool are_integers = true;
    long double number;
    for (size_t i = 0; i < count; i++)
        if (is_quantity(values[i], &number)) {
            vec_push(&numbers, number);
            are_integers &= values[i].kind <= VALUE_UNSIGNED;
        }
    if (numbers.count > MOST_EXACT_NUMBERS)
        number_ranges_init(ranges, numbers.items, numbers.count, are_integers);
    vec_deinit(&numbers);
}

static uint32_t *label_values(struct profile *profile, const struct intern_table *distinct,
                              bool is_exact)
{
    const struct kept_value *values = distinct->keys;
    struct number_ranges ranges = {0};
    if (!is_exact)
        choose_ranges(values, distinct->count, &ranges);
    uint32_t *labels = NEW(uint32_t, distinct->count + 1);
    for (size_t i = 0; i < distinct->count; i++) {
        struct text text = {0};
        long double number;
        if (is_text(values[i].kind))
            text_append(&text, profile_string(profile, values[i].bits));
        else if (ranges.bounds.count && is_quantity(values[i], &number))
            number_ranges_label(&ranges, number_ranges_find(&ranges, number), &text);
        else
            value_format(&(struct value){values[i].kind, values[i].bits}, &text);
        labels[i] = profile_intern_text(profile, &text);
    }
    number_ranges_deinit(&ranges);
    return labels;
}

static void turn_codes_into_labels(struct filling *filling, bool is_exact)
{
    struct intern_table all = {0};
    for (struct value_worker *at = filling->workers; at < filling->workers + MAX_WORKERS; at++) {
        const struct kept_value *values = at->distinct.keys;
        at->merged = NEW(uint32_t, at->distinct.count + 1);
        for (size_t i = 0; i < at->distinct.count; i++)
            at->merged[i] = intern(&all, &values[i], sizeof *values);
    }
    uint32_t *labels = label_values(filling->profile, &all, is_exact);
    for (size_t i = 0; i < filling->profile->samples.count; i++) {
        const struct value_worker *worker =
            &filling->workers[filling->worker_of_task[i / SAMPLES_PER_TASK]];
        filling->codes[i] = labels[worker->merged[filling->codes[i]]];
    }
    free(labels);
    intern_deinit(&all);
}

/* NULL if cancelled. */
static uint32_t *read_column(const struct sort_key *key, struct profile *profile, struct job *job)
{
    size_t tasks = howmany(profile->samples.count, SAMPLES_PER_TASK);
    struct filling filling = {profile, job, .codes = NEW(uint32_t, profile->samples.count + 1),
                              .worker_of_task = NEW(uint8_t, tasks + 1)};
    value_path_init(&filling.path, key->heading, &(struct error){0});
    job_begin_stage(job, "Reading variables", profile->samples.count);
    if (job_parallel(job, tasks, read_values, &filling)) {
        turn_codes_into_labels(&filling, !strncmp(key->name, EXACT_PREFIX, strlen(EXACT_PREFIX)));
    } else {
        free(filling.codes);
        filling.codes = NULL;
    }
    for (struct value_worker *at = filling.workers; at < filling.workers + MAX_WORKERS; at++) {
        sample_reader_destroy(at->samples);
        value_reader_destroy(at->values);
        intern_deinit(&at->distinct);
        text_deinit(&at->text);
        free(at->merged);
    }
    free(filling.worker_of_task);
    value_path_deinit(&filling.path);
    return filling.codes;
}

static const uint32_t *value_column(const struct sort_key *key, struct profile *profile,
                                    struct job *job)
{
    value_columns *columns = profile_cache(profile, &columns_cache);
    uint32_t name = profile_intern(profile, key->name);
    vec_each (column, columns)
        if (column->key_name == name)
            return column->labels;
    uint32_t *labels = read_column(key, profile, job);
    if (labels)
        vec_push(columns, {name, labels});
    return labels;
}

/* Numbers come first, by size. */
static int order_values(const struct sort_key *key UNUSED, const struct profile *profile,
                        uint64_t a, uint64_t b)
{
    const char *left = profile_string(profile, a), *right = profile_string(profile, b);
    char *left_end, *right_end;
    long double x = strtold(left, &left_end), y = strtold(right, &right_end);
    bool has_x = left_end > left && x == x, has_y = right_end > right && y == y;
    return COMPARE(has_y, has_x) ?: (has_x ? COMPARE(x, y) : 0) ?: strcmp(left, right);
}

const struct sort_key *value_keys_find(value_keys *keys, const char *name)
{
    if (strncmp(name, VALUE_KEY_PREFIX, strlen(VALUE_KEY_PREFIX)) &&
        strncmp(name, EXACT_PREFIX, strlen(EXACT_PREFIX)))
        return NULL;
    vec_each (key, keys)
        if (!strcmp((*key)->name, name))
            return *key;
    struct value_path path;
    bool is_valid = value_path_init(&path, strchr(name, ':') + 1, &(struct error){0});
    value_path_deinit(&path);
    if (!is_valid)
        return NULL;
    struct sort_key *key = NEW(struct sort_key, 1);
    *key = (struct sort_key){xstrdup(name),          .help = "the value of a variable",
                             .level = KEY_SAMPLE,    .needs = NEEDS_SAMPLES,
                             .column = value_column, .label = label_string,
                             .order = order_values};
    key->heading = strchr(key->name, ':') + 1;
    return *vec_push(keys, key);
}

void value_keys_deinit(value_keys *keys)
{
    vec_each (key, keys) {
        free((char *)(*key)->name);
        free(*key);
    }
    vec_deinit(keys);
}

bool profile_has_values(const struct profile *profile)
{
    for (size_t i = 0; i < profile->event_count; i++)
        if (event_has(profile->events[i].recorded, SAMPLE_REGS_USER))
            return true;
    return false;
}

const char *value_key_variable(const struct sort_key *key)
{
    return key->column == value_column ? key->heading : NULL;
}
