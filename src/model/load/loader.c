#include "model/load/loader.h"

#include "model/load/interner.h"
#include "model/machine/counters.h"
#include "model/profile/functions.h"
#include "perfdata/reader.h"

enum { MAX_SAMPLES = INT32_MAX };

/* A sample whose place in the columns is not known while decoding: a synthesised one, or one of
 * several counters that a record read. */
struct late_sample {
    struct moment moment;
    uint64_t time, period;
    struct counter_reading reading;
    bucket_id bucket;
    uint16_t cpu;
    bool is_reading;
};

/* What one task made of a chunk, or of a piece of a source. */
struct part {
    size_t input;
    size_t first, count; /* its rows in the columns */
    unsigned worker;
    VEC(struct late_sample) late;
};

/* Every cost that a query gives is a part of the sum of all periods, so only that can overflow. */
struct period_sum {
    uint64_t value;
    bool overflowed;
};

struct worker {
    struct interner interner;
    struct loader *loader;
    struct part *part;
    struct reader reader;
    uint64_t first_time, last_time;
    struct period_sum periods;
    uint32_t frames_checked;
    frame_id *merged_frames;
    bucket_id *merged_ids;
    struct error error;
    bool failed;
} __attribute__((aligned(128))); /* no cache line is shared between threads */

struct loader {
    struct profile *profile;
    struct job *job;
    VEC(struct part) parts;
    size_t first_part; /* of the input being decoded */
    size_t input;
    uint16_t *events;             /* the profile's event for each of that input's */
    atomic_bool *symbols_claimed; /* for each of its objects */
    uint32_t object_count;
    atomic_bool failed;
    unsigned worker_count;
    struct worker *workers;
};

static uint16_t cpu_of(const struct sample *sample)
{
    return sample->cpu < 0 || sample->cpu > NO_CPU ? NO_CPU : (uint16_t)sample->cpu;
}

/* A faulty counter can give a negative change, which would outweigh all other samples. */
static inline bool is_negative(uint64_t period)
{
    return period > INT64_MAX;
}

static inline void add_period(struct period_sum *sum, uint64_t period)
{
    sum->overflowed |= __builtin_add_overflow(sum->value, period, &sum->value);
}

static inline void add_sample(struct worker *worker, const struct sample *sample, struct cost cost,
                              bucket_id *bucket)
{
    if (sample->time) {
        worker->first_time = MIN(worker->first_time, sample->time);
        worker->last_time = MAX(worker->last_time, sample->time);
    }
    add_period(&worker->periods, cost.period);
    interner_add(&worker->interner, sample, worker->loader->events[sample->event->index], cost,
                 bucket);
}

static bucket_id add_at_once(struct worker *worker, const struct sample *sample, struct cost cost)
{
    bucket_id bucket;
    add_sample(worker, sample, cost, &bucket);
    interner_flush(&worker->interner);
    return bucket;
}

static void add_readings(struct worker *worker, const struct sample *sample)
{
    const struct loader *loader = worker->loader;
    const struct recording *recording = loader->profile->inputs[loader->input]->recording;
    bucket_id bucket = add_at_once(worker, sample, (struct cost){0, 0});
    for (uint32_t i = 0; i < sample->read.count; i++) {
        struct late_sample late = {.moment = sample->moment, .time = sample->time};
        const struct event *event = sample_counter(recording, sample, i, &late.reading);
        if (!event)
            continue;
        late.bucket =
            interner_bucket_for_event(&worker->interner, bucket, loader->events[event->index]);
        late.cpu = cpu_of(sample);
        late.is_reading = true;
        vec_push(&worker->part->late, late);
    }
}

static void add_synthesised(void *context, const struct sample *sample)
{
    struct worker *worker = context;
    bucket_id bucket = add_at_once(worker, sample, (struct cost){sample->period, 1});
    if (!worker->loader->profile->options.skip_samples)
        vec_push(&worker->part->late, {.moment = {sample->time, NO_LOCATOR},
                                       .time = sample->time,
                                       .period = sample->period,
                                       .bucket = bucket,
                                       .cpu = cpu_of(sample)});
}

static inline void set_row(struct samples *samples, size_t row, uint64_t time, uint64_t period,
                           uint64_t locator, bucket_id bucket, uint16_t cpu)
{
    samples->time[row] = time;
    samples->period[row] = period;
    samples->locator[row] = locator;
    samples->bucket[row] = bucket;
    if (samples->cpu)
        samples->cpu[row] = cpu;
}

static void decode_chunk(struct worker *worker, size_t index)
{
    struct samples *samples = &worker->loader->profile->samples;
    struct input *input = worker->loader->profile->inputs[worker->loader->input];
    if (!reader_open_chunk(&worker->reader, index, &worker->error)) {
        worker->failed = true;
        worker->loader->failed = true;
        return;
    }
    bool by_weight = worker->loader->profile->options.period_from_weight;
    size_t row = worker->part->first;
    struct sample sample;
    while (reader_next_sample(&worker->reader, &sample)) {
        if (sample_reads_counters(&sample)) {
            add_readings(worker, &sample);
            continue;
        }
        if (by_weight)
            sample.period = sample.weight ?: 1;
        if (is_negative(sample.period)) {
            input->damaged_samples++;
            continue;
        }
        bucket_id *bucket = NULL;
        if (samples->time) {
            set_row(samples, row, sample.time, sample.period, sample.moment.locator, NO_ID,
                    cpu_of(&sample));
            bucket = &samples->bucket[row++];
        }
        add_sample(worker, &sample, (struct cost){sample.period, 1}, bucket);
    }
    interner_flush(&worker->interner);
    worker->part->count = row - worker->part->first;
}

/* The first worker to meet an object reads its symbols while the others go on decoding. */
static void read_new_symbols(struct worker *worker)
{
    const struct frame_key *frames = worker->interner.frames.keys;
    for (; worker->frames_checked < worker->interner.frames.count; worker->frames_checked++) {
        const struct frame_key *frame = &frames[worker->frames_checked];
        struct object *object = (struct object *)(uintptr_t)frame->object;
        if (!object || object_id(object) >= worker->loader->object_count)
            continue;
        atomic_bool *claimed = &worker->loader->symbols_claimed[object_id(object)];
        if (!*claimed && !atomic_exchange(claimed, true))
            object_symbol_at(object, frame->offset);
    }
}

static void decode_part(void *context, size_t index, unsigned worker_index)
{
    struct loader *loader = context;
    struct worker *worker = &loader->workers[worker_index];
    const struct input *input = loader->profile->inputs[loader->input];
    size_t chunk_count = input->recording->chunks.count;
    if (loader->failed)
        return;
    worker->part = &loader->parts.items[loader->first_part + index];
    worker->part->worker = worker_index;
    if (index < chunk_count)
        decode_chunk(worker, index);
    else
        input->source->decode_piece(input->source, index - chunk_count, worker_index, loader->job,
                                    add_synthesised, worker);
    read_new_symbols(worker);
    job_advance(loader->job, 1);
}

static int compare_readings(const void *a, const void *b)
{
    return moment_compare((*(struct late_sample *const *)a)->moment,
                          (*(struct late_sample *const *)b)->moment);
}

static void turn_totals_into_periods(struct loader *loader)
{
    struct part *parts = loader->parts.items;
    VEC(struct late_sample *) readings = {0};
    for (size_t i = loader->first_part; i < loader->parts.count; i++)
        vec_each (late, &parts[i].late)
            if (late->is_reading)
                vec_push(&readings, late);
    vec_sort(&readings, compare_readings);
    struct counters counters = {0};
    vec_each (late, &readings) {
        (*late)->period = counters_advance(&counters, (*late)->reading);
        if (is_negative((*late)->period)) {
            loader->profile->inputs[loader->input]->damaged_samples++;
            (*late)->period = 0;
        }
        add_period(&loader->workers->periods, (*late)->period);
    }
    counters_deinit(&counters);
    vec_deinit(&readings);

    for (size_t i = loader->first_part; i < loader->parts.count; i++)
        vec_each (late, &parts[i].late)
            if (late->is_reading && late->period)
                cost_add(&loader->workers[parts[i].worker].interner.costs.items[late->bucket],
                         (struct cost){late->period, 1});
}

static bool refuse_samples(const struct recording *recording, struct error *error)
{
    return error_set(error, "%s: more than the limit of %d samples", recording->name, MAX_SAMPLES);
}

/* Of all that has been decoded, up to RECORDING. */
static bool check_sums(const struct loader *loader, const struct recording *recording,
                       struct error *error)
{
    uint64_t rows = 0;
    vec_each (part, &loader->parts)
        rows += part->count + part->late.count;
    if (rows > MAX_SAMPLES)
        return refuse_samples(recording, error);
    struct period_sum sum = {0};
    for (unsigned i = 0; i < loader->worker_count; i++) {
        add_period(&sum, loader->workers[i].periods.value);
        sum.overflowed |= loader->workers[i].periods.overflowed;
    }
    return !sum.overflowed ||
           error_set(error,
                     "%s: its samples' %ss add up to more than the limit of 2^64 - 1; `perfdrill "
                     "script` can still list them",
                     recording->name,
                     loader->profile->options.period_from_weight ? "weight" : "period");
}

static bool decode_input(struct loader *loader, size_t first_row, struct error *error)
{
    struct input *input = loader->profile->inputs[loader->input];
    loader->first_part = loader->parts.count;
    vec_each (chunk, &input->recording->chunks)
        vec_push(&loader->parts, {loader->input, .first = first_row + chunk->first_sample});
    for (size_t i = 0; input->source && i < input->source->piece_count; i++)
        vec_push(&loader->parts, {.input = loader->input});
    size_t count = loader->parts.count - loader->first_part;

    for (unsigned i = 0; i < loader->worker_count; i++) {
        interner_begin_input(&loader->workers[i].interner, loader->input);
        reader_init(&loader->workers[i].reader, input->recording);
    }
    loader->object_count = objects_count(input->objects);
    loader->symbols_claimed = NEW(atomic_bool, loader->object_count);
    job_begin_stage(loader->job, "Reading samples", count);
    bool whole =
        job_parallel(loader->job, count, decode_part, loader) || error_set(error, "cancelled");
    free(loader->symbols_claimed);
    for (unsigned i = 0; i < loader->worker_count; i++) {
        input->damaged_samples += loader->workers[i].reader.malformed;
        reader_deinit(&loader->workers[i].reader);
        if (loader->workers[i].failed) {
            *error = loader->workers[i].error;
            whole = false;
        }
    }
    if (!whole || !recording_unchanged(input->recording, error))
        return false;
    turn_totals_into_periods(loader);
    return check_sums(loader, input->recording, error);
}

static void resize_columns(struct samples *samples, size_t count, bool has_cpu)
{
    samples->time = xreallocarray(samples->time, count, sizeof *samples->time);
    samples->period = xreallocarray(samples->period, count, sizeof *samples->period);
    samples->locator = xreallocarray(samples->locator, count, sizeof *samples->locator);
    samples->bucket = xreallocarray(samples->bucket, count, sizeof *samples->bucket);
    if (has_cpu)
        samples->cpu = xreallocarray(samples->cpu, count, sizeof *samples->cpu);
}

/* Closes the gaps between the parts' rows, and gives them the merged tables' bucket ids. */
static void finish_columns(struct loader *loader)
{
    struct samples *samples = &loader->profile->samples;
    size_t late_count = 0;
    vec_each (part, &loader->parts) {
        const bucket_id *merged = loader->workers[part->worker].merged_ids;
        for (size_t i = part->first; merged && i < part->first + part->count; i++)
            samples->bucket[i] = merged[samples->bucket[i]];
        for (size_t i = 0; part->first != samples->count && i < part->count; i++) {
            size_t from = part->first + i;
            set_row(samples, samples->count + i, samples->time[from], samples->period[from],
                    samples->locator[from], samples->bucket[from],
                    samples->cpu ? samples->cpu[from] : NO_CPU);
        }
        samples->count += part->count;
        late_count += part->late.count;
    }
    resize_columns(samples, samples->count + late_count, samples->cpu);
    vec_each (part, &loader->parts) {
        const bucket_id *merged = loader->workers[part->worker].merged_ids;
        vec_each (late, &part->late)
            if (late->period || !late->is_reading)
                set_row(samples, samples->count++, late->time, late->period, late->moment.locator,
                        merged ? merged[late->bucket] : late->bucket, late->cpu);
        vec_deinit(&part->late);
    }
}

static void merge_workers(struct loader *loader)
{
    struct profile *profile = loader->profile;
    struct worker *first = &loader->workers[0];
    for (struct worker *other = first + 1; other < first + loader->worker_count; other++) {
        other->merged_ids =
            interner_merge(&first->interner, &other->interner, other->merged_frames);
        first->first_time = MIN(first->first_time, other->first_time);
        first->last_time = MAX(first->last_time, other->last_time);
    }
    profile->first_time = MIN(first->first_time, first->last_time);
    profile->last_time = first->last_time;
    if (!profile->options.skip_samples)
        finish_columns(loader);

    struct interner *tables = &first->interner;
    profile->context_count = tables->contexts.count;
    profile->stack_count = tables->stacks.count;
    profile->bucket_count = tables->buckets.count;
    profile->contexts = intern_take_keys(&tables->contexts);
    profile->stacks = intern_take_keys(&tables->stacks);
    profile->buckets = intern_take_keys(&tables->buckets);
    profile->bucket_costs = tables->costs.items;
    tables->costs.items = NULL;
    for (size_t i = 0; i < profile->bucket_count; i++)
        cost_add(&profile->events[profile->contexts[profile->buckets[i].context].event].total,
                 profile->bucket_costs[i]);
}

/* Naming the frames needs none of the other tables, and so goes on beside their merging. */
static void finish_half(void *context, size_t half, unsigned worker UNUSED)
{
    struct loader *loader = context;
    const struct intern_table *frames = &loader->workers[0].interner.frames;
    if (half)
        profile_name_frames(loader->profile, frames->keys, frames->count, loader->job);
    else
        merge_workers(loader);
}

static bool reserve_columns(struct profile *profile, struct error *error)
{
    uint64_t count = 0;
    bool has_cpu = false;
    for (size_t i = 0; i < profile->input_count; i++) {
        const struct recording *recording = profile->inputs[i]->recording;
        count += recording->sample_count;
        if (count > MAX_SAMPLES)
            return refuse_samples(recording, error);
        vec_each (event, &recording->events)
            has_cpu |= event_has(*event, SAMPLE_CPU);
    }
    if (!profile->options.skip_samples)
        resize_columns(&profile->samples, count, has_cpu);
    return true;
}

static bool load(struct loader *loader, struct error *error)
{
    struct profile *profile = loader->profile;
    if (!profile_gather_events(profile, error) || !reserve_columns(profile, error))
        return false;
    size_t first_row = 0;
    for (; loader->input < profile->input_count; loader->input++) {
        loader->events = profile->event_maps[loader->input].in_profile;
        if (!decode_input(loader, first_row, error))
            return false;
        first_row += profile->inputs[loader->input]->recording->sample_count;
    }
    for (struct worker *other = loader->workers + 1; other < loader->workers + loader->worker_count;
         other++)
        other->merged_frames =
            interner_merge_frames(&loader->workers[0].interner, &other->interner);
    return job_parallel(loader->job, 2, finish_half, loader) || error_set(error, "cancelled");
}

struct profile *profile_load(struct input **inputs, size_t count,
                             const struct profile_options *options, struct job *job,
                             struct error *error)
{
    struct profile *profile = profile_create(inputs, count, options);
    struct loader loader = {.profile = profile, .job = job, .worker_count = job_workers(job)};
    loader.workers =
        aligned_alloc(_Alignof(struct worker), loader.worker_count * sizeof(struct worker));
    if (!loader.workers)
        out_of_memory();
    for (unsigned i = 0; i < loader.worker_count; i++) {
        loader.workers[i] = (struct worker){.loader = &loader, .first_time = UINT64_MAX};
        interner_init(&loader.workers[i].interner, profile);
    }
    bool loaded = load(&loader, error);
    for (unsigned i = 0; i < loader.worker_count; i++) {
        interner_deinit(&loader.workers[i].interner);
        free(loader.workers[i].merged_frames);
        free(loader.workers[i].merged_ids);
    }
    free(loader.workers);
    vec_each (part, &loader.parts)
        vec_deinit(&part->late);
    vec_deinit(&loader.parts);
    if (loaded)
        return profile;
    profile_destroy(profile);
    return NULL;
}
