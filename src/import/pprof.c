#include "import/pprof.h"

#include "import/pprof_places.h"
#include "model/profile/labels.h"

#include <limits.h>
#include <stdio.h>
#include <strings.h>
#include <time.h>

struct sample_type {
    char *name;
    const char *unit;
    uint64_t scale;  /* turns a value into that unit */
    uint64_t period; /* of one sample, or 0 if unknown */
    size_t counter;  /* the type that counts its samples, or SIZE_MAX */
    /* For positive values and for negative ones. The latter's is NO_ID until one is met. */
    uint32_t events[2];
};

struct reader {
    struct importer *importer;
    struct pprof_file file;
    struct pprof_place *places; /* by location */
    frame_id *caller_frames;    /* likewise, plus one: unlike the places, these stay in the cache */
    bool drops_frames;
    VEC(struct sample_type) types;
    uint32_t *string_ids;   /* the profile's for the file's, plus one */
    struct context context; /* of a sample without labels */
    VEC(uint32_t) stack;    /* of locations, outermost first */
    VEC(frame_id) callers;
    VEC(struct sample_label) labels;
};

static const struct {
    const char *name, *symbol;
    uint64_t nanoseconds;
} time_units[] = {
    {"nanosecond", "ns", 1},
    {"microsecond", "us", 1000},
    {"millisecond", "ms", 1000000},
    {"second", "s", 1000000000},
};

/* What profilers call the labels that tell of a sample's thread. */
static const char *const comm_labels[] = {"comm",        "thread",      "thread name",
                                          "thread_name", "thread.name", NULL};
static const char *const pid_labels[] = {"pid", "process_id", "process.pid", NULL};
static const char *const tid_labels[] = {"tid", "thread id", "thread_id", "thread.id", NULL};

static struct sample_type type_of(const struct pprof_file *file, const Pprof__ValueType *value_type)
{
    const char *unit = pprof_string(file, value_type->unit);
    struct sample_type type = {
        .unit = *unit ? unit : EVENT_UNIT_COUNT, .scale = 1, .events = {NO_ID, NO_ID}};
    for (size_t i = 0; i < ARRAY_SIZE(time_units); i++) {
        if (!strncasecmp(unit, time_units[i].name, strlen(time_units[i].name)) ||
            !strcmp(unit, time_units[i].symbol)) {
            type.unit = EVENT_UNIT_TIME;
            type.scale = time_units[i].nanoseconds;
        }
    }
    vec_each (part, &file->parts[PPROF_PERIOD_TYPE].list) {
        const Pprof__ValueType *period_type = part->message;
        if (period_type->type == value_type->type && period_type->unit == value_type->unit)
            type.period = file->numbers[PPROF_PERIOD];
        break;
    }
    return type;
}

static uint32_t add_event(struct reader *reader, const char *name, const char *unit, bool is_main)
{
    struct event_request request = {name, unit, .has_stacks = true, .joins_by_unit = is_main};
    return builder_event(reader->importer->builder, reader->importer->index, &request);
}

/* The type of that name, if it is a count. NAMES are in the order of the types. */
static size_t counting_type(const struct reader *reader, const struct string_pool *names,
                            const char *name)
{
    uint32_t index = string_pool_find(names, name);
    return index != NO_ID && !strcmp(reader->types.items[index].unit, EVENT_UNIT_COUNT) ? index
                                                                                        : SIZE_MAX;
}

/* `samples` counts the samples of every type but those that have a `NAME_samples`, as in our own
 * exports of several events. */
static void find_counters(struct reader *reader, const struct string_pool *names)
{
    struct sample_type *types = reader->types.items;
    vec_each (type, &reader->types)
        type->counter = counting_type(reader, names, "samples");
    vec_each (type, &reader->types) {
        char *name = xasprintf("%s_samples", type->name);
        size_t own = counting_type(reader, names, name);
        if (own != SIZE_MAX)
            type->counter = types[own].counter = own;
        free(name);
    }
}

/* The type that pprof would show becomes the first event. */
static bool add_events(struct reader *reader, struct error *error)
{
    const struct pprof_file *file = &reader->file;
    size_t count = file->parts[PPROF_SAMPLE_TYPE].list.count;
    if (!count)
        return error_set(error, "byte %zu: it ends without any sample type", file->size);
    if (count > MAX_PROFILE_EVENTS)
        return error_set(error, "more than the limit of %d events", MAX_PROFILE_EVENTS);
    const char *wanted = pprof_string(file, file->numbers[PPROF_DEFAULT_TYPE]);
    size_t shown = count - 1;
    struct string_pool names = {0};
    for (size_t i = 0; i < count; i++) {
        const Pprof__ValueType *value_type = pprof_message(file, PPROF_SAMPLE_TYPE, i);
        const char *name = pprof_string(file, value_type->type);
        struct sample_type *type = vec_push(&reader->types, type_of(file, value_type));
        bool is_new = *name && string_pool_find(&names, name) == NO_ID;
        type->name =
            is_new ? xstrndup(name, NAME_MAX) : xasprintf("%.*s#%zu", NAME_MAX, name, i + 1);
        string_pool_add(&names, type->name);
        if (is_new && !strcmp(name, wanted))
            shown = i;
    }
    find_counters(reader, &names);
    string_pool_deinit(&names);
    struct sample_type *types = reader->types.items;
    types[shown].events[0] = add_event(reader, types[shown].name, types[shown].unit, true);
    vec_each (type, &reader->types)
        if (type != &types[shown])
            type->events[0] = add_event(reader, type->name, type->unit, false);
    return true;
}

/* A cost cannot be negative, so such values have an event of their own. */
static uint16_t event_of(struct reader *reader, struct sample_type *type, bool negative)
{
    if (type->events[negative] == NO_ID) {
        char *name = xasprintf("%s-negative", type->name);
        type->events[negative] = add_event(reader, name, type->unit, false);
        vec_push(reader->importer->notes,
                 {"a difference", "to compare two profiles, give both to `perfdrill diff`",
                  xasprintf("%s has negative values of %s, which are counted apart as the event %s",
                            reader->importer->input->name, type->name, name)});
        free(name);
    }
    return (uint16_t)type->events[negative];
}

static void describe(struct reader *reader)
{
    const struct pprof_file *file = &reader->file;
    time_t seconds = (time_t)(file->numbers[PPROF_TIME] / 1000000000);
    struct tm local;
    char date[64];
    if (seconds && localtime_r(&seconds, &local) &&
        strftime(date, sizeof date, "%a %b %e %T %Y", &local))
        importer_describe(reader->importer, "captured on", "%s", date);
    if (file->numbers[PPROF_DURATION])
        importer_describe(reader->importer, "duration", "%.3f s",
                          (double)file->numbers[PPROF_DURATION] / 1e9);
    vec_each (type, &reader->types) {
        importer_describe(reader->importer, "sample type", "%s, in %.*s", type->name, NAME_MAX,
                          type->unit);
        if (type->period)
            importer_describe(reader->importer, "period", "%ju",
                              (uintmax_t)(type->period * type->scale));
    }
    enum { MOST_COMMENTS = 100 };
    for (size_t i = 0; i < MIN(file->comments.count, MOST_COMMENTS); i++)
        importer_describe(reader->importer, "comment", "%.*s", PATH_MAX,
                          pprof_string(file, file->comments.items[i]));
}

static uint32_t string_id(struct reader *reader, uint64_t index)
{
    if (!reader->string_ids[index])
        reader->string_ids[index] =
            1 + profile_intern(reader->importer->profile, pprof_string(&reader->file, index));
    return reader->string_ids[index] - 1;
}

static uint32_t value_of(struct reader *reader, const Pprof__Label *label)
{
    if (label->text)
        return string_id(reader, label->text);
    char number[64];
    snprintf(number, sizeof number, "%jd%s%.32s", (intmax_t)label->number, label->unit ? " " : "",
             pprof_string(&reader->file, label->unit));
    return profile_intern(reader->importer->profile, number);
}

static bool is_among(const char *key, const char *const *names)
{
    while (*names && strcmp(key, *names))
        names++;
    return *names;
}

static bool take_id(const char *value, int32_t *id)
{
    size_t digits = strspn(value, "0123456789");
    if (!digits || digits > 9 || value[digits])
        return false;
    *id = (int32_t)strtol(value, NULL, 10);
    return true;
}

static struct context context_of(struct reader *reader, const Pprof__Sample *sample)
{
    struct profile *profile = reader->importer->profile;
    struct context context = reader->context;
    reader->labels.count = 0;
    for (size_t i = 0; i < sample->n_labels; i++) {
        const Pprof__Label *label = sample->labels[i];
        const char *key = pprof_string(&reader->file, label->key);
        uint32_t value = value_of(reader, label);
        if (label->text && is_among(key, comm_labels))
            context.comm = value;
        else if (is_among(key, pid_labels))
            take_id(profile_string(profile, value), &context.pid);
        else if (is_among(key, tid_labels))
            take_id(profile_string(profile, value), &context.tid);
        vec_push(&reader->labels, {string_id(reader, label->key), value});
    }
    if (reader->labels.count)
        context.labels = labels_set_of(profile, reader->labels.items, reader->labels.count);
    return context;
}

/* Frames to drop end a stack, but only below one that is not. */
static void drop_frames(struct reader *reader)
{
    bool any_kept = false;
    for (size_t i = 0; i < reader->stack.count; i++) {
        const struct pprof_place *place = &reader->places[reader->stack.items[i]];
        if (any_kept && place->fate != KEPT_WHOLE)
            reader->stack.count = i + (place->fate == KEPT_IN_PART);
        any_kept |= place->fate == KEPT_WHOLE;
    }
}

static bool list_stack(struct reader *reader, const Pprof__Sample *sample, struct error *error)
{
    size_t count = sample->n_locations;
    if (count > DEEPEST_IMPORTED_STACK)
        return error_set(error, "more than the limit of %d frames", DEEPEST_IMPORTED_STACK);
    reader->stack.count = 0;
    vec_reserve(&reader->stack, count);
    for (size_t i = 0; i < count; i++)
        if (!pprof_file_find(&reader->file, PPROF_LOCATION, sample->locations[count - 1 - i],
                             &reader->stack.items[i], error))
            return false;
    reader->stack.count = count;
    if (reader->drops_frames)
        drop_frames(reader);
    return true;
}

static frame_id caller_at(struct reader *reader, uint32_t location)
{
    frame_id *known = &reader->caller_frames[location];
    if (!*known)
        *known = 1 + importer_frame(reader->importer, &reader->places[location].place, true);
    return *known - 1;
}

/* Of the listed stack; it has no context. */
static struct bucket bucket_of_stack(struct reader *reader)
{
    struct importer *importer = reader->importer;
    if (!reader->stack.count) {
        struct import_place nowhere = importer_nowhere(importer);
        return (struct bucket){.frame = importer_frame(importer, &nowhere, false), .stack = NO_ID};
    }
    struct import_place *sampled = &reader->places[*vec_last(&reader->stack)].place;
    __builtin_prefetch(sampled->frames);
    reader->callers.count = 0;
    for (size_t i = 0; !importer->profile->options.skip_stacks && i + 1 < reader->stack.count; i++)
        vec_push(&reader->callers, caller_at(reader, reader->stack.items[i]));
    stack_id stack = builder_path(importer->builder, reader->callers.items, reader->callers.count);
    return (struct bucket){.frame = importer_frame(importer, sampled, false), .stack = stack};
}

static uint64_t magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

static bool cost_of(const struct reader *reader, const Pprof__Sample *sample, size_t index,
                    struct cost *cost, struct error *error)
{
    const struct sample_type *type = &reader->types.items[index];
    uint64_t value = magnitude(sample->values[index]);
    uint64_t count = type->counter != SIZE_MAX ? magnitude(sample->values[type->counter])
                     : type->period            ? value / type->period
                                               : 1;
    cost->samples = MAX(count, 1);
    return (!__builtin_mul_overflow(value, type->scale, &cost->period) &&
            cost->period <= INT64_MAX) ||
           error_set(error, "its value of %s is past the limit of 2^63 - 1", type->name);
}

static bool add_sample(struct reader *reader, const Pprof__Sample *sample, struct error *error)
{
    if (sample->n_values != reader->types.count)
        return error_set(error, "it has %zu values for %zu sample types", sample->n_values,
                         reader->types.count);
    if (!list_stack(reader, sample, error))
        return false;
    struct bucket bucket = {.frame = NO_ID};
    struct context context = context_of(reader, sample);
    for (size_t i = 0; i < sample->n_values; i++) {
        struct cost cost;
        if (!sample->values[i])
            continue;
        if (!cost_of(reader, sample, i, &cost, error))
            return false;
        if (bucket.frame == NO_ID)
            bucket = bucket_of_stack(reader);
        context.event = event_of(reader, &reader->types.items[i], sample->values[i] < 0);
        bucket.context = builder_context(reader->importer->builder, context);
        importer_sample(reader->importer, bucket, 0, cost);
    }
    return true;
}

/* The first mapping is the program's. */
static const char *program_name(const struct pprof_file *file)
{
    if (!file->parts[PPROF_MAPPING].list.count)
        return NULL;
    const Pprof__Mapping *first = pprof_message(file, PPROF_MAPPING, 0);
    const char *name = basename(pprof_string(file, first->path));
    return *name ? name : NULL;
}

static bool read_profile(struct reader *reader, struct error *error)
{
    struct pprof_file *file = &reader->file;
    if (!add_events(reader, error) ||
        !(reader->places = pprof_places(reader->importer, file, error)))
        return false;
    describe(reader);
    size_t locations = file->parts[PPROF_LOCATION].list.count;
    reader->caller_frames = NEW(frame_id, locations);
    for (size_t i = 0; i < locations; i++)
        reader->drops_frames |= reader->places[i].fate != KEPT_WHOLE;
    reader->string_ids = NEW(uint32_t, file->strings.count);
    reader->context = importer_context(reader->importer, program_name(file));
    for (size_t done = 0; !job_cancelled(reader->importer->job); done = file->next_sample) {
        struct pprof_part sample;
        if (!pprof_file_next_sample(file, &sample, error))
            return false;
        if (!sample.message)
            break;
        if (!add_sample(reader, sample.message, error))
            return pprof_blame(PPROF_SAMPLE, sample.position, error);
        job_advance(reader->importer->job, file->next_sample - done);
    }
    return true;
}

static bool read_pprof(struct importer *importer, const char *bytes, size_t size,
                       struct error *error)
{
    struct reader reader = {importer};
    bool whole = pprof_file_init(&reader.file, bytes, size, error) && read_profile(&reader, error);
    pprof_file_deinit(&reader.file);
    free(reader.places);
    free(reader.caller_frames);
    free(reader.string_ids);
    vec_each (type, &reader.types)
        free(type->name);
    vec_deinit(&reader.types);
    vec_deinit(&reader.stack);
    vec_deinit(&reader.callers);
    vec_deinit(&reader.labels);
    return whole;
}

const struct import_format pprof_format = {"a pprof profile", LARGEST_IMPORT, pprof_file_recognise,
                                           read_pprof};
