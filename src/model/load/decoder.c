#include "model/load/decoder.h"

#include "arch/arch.h"
#include "model/load/decoded.h"
#include "perfdata/side_folder.h"

static inline void add_sample(struct worker *worker, const struct sample *sample, struct cost cost,
                              bucket_id *bucket)
{
    if (sample->time) {
        worker->first_time = MIN(worker->first_time, sample->time);
        worker->last_time = MAX(worker->last_time, sample->time);
    }
    period_sum_add(&worker->periods, cost.period);
    interner_add(&worker->interner, sample, worker->decoder->events[sample->event->index], cost,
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
    const struct decoder *decoder = worker->decoder;
    const struct recording *recording = decoder->profile->inputs[decoder->input]->recording;
    bucket_id bucket = add_at_once(worker, sample, (struct cost){0, 0});
    for (uint32_t i = 0; i < sample->read.count; i++) {
        struct late_sample late = {.moment = sample->moment, .time = sample->time};
        const struct event *event = sample_counter(recording, sample, i, &late.reading);
        if (!event)
            continue;
        late.bucket = tables_bucket_for_event(&worker->interner.tables, bucket,
                                              decoder->events[event->index]);
        late.cpu = cpu_number(sample->cpu);
        late.is_reading = true;
        vec_push(&worker->part->late, late);
    }
}

static void add_synthesised(void *context, const struct sample *sample)
{
    struct worker *worker = context;
    bucket_id bucket = add_at_once(worker, sample, (struct cost){sample->period, 1});
    if (!worker->decoder->profile->options.skip_samples)
        vec_push(&worker->part->late, {.moment = {sample->time, NO_LOCATOR},
                                       .time = sample->time,
                                       .period = sample->period,
                                       .bucket = bucket,
                                       .cpu = cpu_number(sample->cpu)});
}

static void note_switch(void *notes, const struct sideband *record)
{
    notes_add_switch(notes, record);
}

/* Where the chunk's samples leave their buckets, or NULL if nobody asks. */
static bucket_id *room_for_buckets(struct worker *worker, const struct chunk *chunk)
{
    const struct samples *samples = &worker->decoder->profile->samples;
    if (samples->time)
        return samples->bucket + worker->part->first;
    if (worker->part->notes)
        vec_reserve(&worker->chunk_buckets, chunk->sample_count);
    return worker->part->notes ? worker->chunk_buckets.items : NULL;
}

/* Takes the samples that follow LIKE and are like it. COUNT is that of the chunk's rows so far, and
 * the new one is returned. */
static uint32_t add_runs(struct worker *worker, struct sample *like, uint32_t count,
                         bucket_id *buckets)
{
    struct samples *samples = &worker->decoder->profile->samples;
    struct sample_run run;
    for (; reader_next_run(&worker->reader, like, &run); count += (uint32_t)run.count) {
        worker->first_time = MIN(worker->first_time, run.earliest);
        worker->last_time = MAX(worker->last_time, run.latest);
        period_sum_add(&worker->periods, run.period_sum);
        for (size_t i = 0; samples->time && i < run.count; i++) {
            const struct run_sample *sample = &run.samples[i];
            samples_set_row(samples, worker->part->first + count + i,
                            (struct sample_row){sample->time, sample->period, sample->locator,
                                                NO_ID, cpu_number(sample->cpu)});
        }
        interner_add_run(&worker->interner, like, &run, worker->decoder->events[like->event->index],
                         buckets ? &buckets[count] : NULL);
    }
    return count;
}

static void decode_chunk(struct worker *worker, size_t index)
{
    struct samples *samples = &worker->decoder->profile->samples;
    struct input *input = worker->decoder->profile->inputs[worker->decoder->input];
    if (!reader_open_chunk(&worker->reader, index, &worker->error)) {
        worker->failed = true;
        worker->decoder->failed = true;
        return;
    }
    bool by_weight = worker->decoder->profile->options.period_from_weight;
    const struct note_plan *plan = &worker->decoder->notes[worker->decoder->input].plan;
    struct notes *notes = worker->reader.context = worker->part->notes;
    worker->reader.take_switch = notes ? note_switch : NULL;
    bucket_id *buckets = room_for_buckets(worker, &input->recording->chunks.items[index]);
    uint32_t count = 0;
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
        if (samples->time)
            samples_set_row(samples, worker->part->first + count,
                            (struct sample_row){sample.time, sample.period, sample.moment.locator,
                                                NO_ID, cpu_number(sample.cpu)});
        if (notes)
            notes_add_sample(notes, plan, &sample, count);
        add_sample(worker, &sample, (struct cost){sample.period, 1},
                   buckets ? &buckets[count] : NULL);
        count++;
        if (sample.callchain_count && !reader_chunk_holds(&worker->reader, sample.callchain))
            interner_flush(&worker->interner);
        if (!notes && !by_weight)
            count = add_runs(worker, &sample, count, buckets);
    }
    interner_flush(&worker->interner);
    if (notes)
        notes_settle(notes, buckets);
    worker->part->count = samples->time ? count : 0;
}

/* The stacks that /proc showed, as buckets without a cost. The first worker's ids are final. */
static void decode_snapshots(struct decoder *decoder, const struct input *input)
{
    bucket_id *buckets = decoder->notes[decoder->input].snapshots;
    if (!buckets || !input->recording->side)
        return;
    struct event event = *input->recording->events.items[0];
    event.attr.sample_type = SAMPLE_REGS_USER | SAMPLE_STACK_USER;
    vec_each (snapshot, &input->recording->side->snapshots) {
        struct sample sample = {.event = &event,
                                .moment = {snapshot->time, UINT64_MAX},
                                .time = snapshot->time,
                                .pid = snapshot->pid,
                                .tid = snapshot->tid,
                                .cpumode = CPUMODE_USER,
                                .user_regs = snapshot->regs,
                                .stack = snapshot->stack,
                                .stack_size = snapshot->stack_size,
                                .stack_requested = snapshot->stack_requested};
        bool has_stack =
            input->arch && sample_reg(&snapshot->regs, input->arch->unwinding->perf_pc, &sample.ip);
        *buckets++ =
            has_stack ? add_at_once(decoder->workers, &sample, (struct cost){0, 0}) : NO_ID;
    }
}

/* The first worker to meet an object reads its symbols while the others go on decoding. */
static void read_new_symbols(struct worker *worker)
{
    const struct frame_key *frames = worker->interner.tables.frames.keys;
    for (; worker->frames_checked < worker->interner.tables.frames.count;
         worker->frames_checked++) {
        const struct frame_key *frame = &frames[worker->frames_checked];
        struct object *object = (struct object *)(uintptr_t)frame->object;
        if (!object || object_id(object) >= worker->decoder->object_count)
            continue;
        atomic_bool *claimed = &worker->decoder->symbols_claimed[object_id(object)];
        if (!*claimed && !atomic_exchange(claimed, true))
            object_symbol_at(object, frame->offset);
    }
}

static void decode_part(struct decoder *decoder, struct part *part, unsigned worker_index)
{
    struct worker *worker = &decoder->workers[worker_index];
    worker->part = part;
    part->worker = worker_index;
    if (part->source)
        part->source->decode_piece(part->source, part->index, worker_index, decoder->job,
                                   add_synthesised, worker);
    else
        decode_chunk(worker, part->index);
    read_new_symbols(worker);
    job_advance(decoder->job, 1);
}

/* Neighbouring chunks lie in one mapping of the file, which then only one worker makes. */
static size_t parts_in_a_task(const struct decoder *decoder)
{
    enum { FEWEST_TASKS_EACH = 8 };
    const struct input *input = decoder->profile->inputs[decoder->input];
    size_t most = input->recording->chunks.count / FEWEST_TASKS_EACH / decoder->worker_count;
    size_t count = input->sources.count ? 1 : reader_chunks_in_a_window(input->recording);
    while (count > 1 && count > most)
        count /= 2;
    return count;
}

static void take_task(void *context, size_t index, unsigned worker)
{
    struct decoder *decoder = context;
    if (index < decoder->likely.count) {
        likely_objects_load(&decoder->likely, index);
        return;
    }
    size_t each = parts_in_a_task(decoder);
    size_t first = decoder->first_part + (index - decoder->likely.count) * each;
    for (size_t i = first; i < MIN(first + each, decoder->parts.count) && !decoder->failed; i++)
        decode_part(decoder, &decoder->parts.items[i], worker);
}

static bool refuse_samples(const struct input *input, struct error *error)
{
    return error_set(error, "%s: more than the limit of %d samples", input->name, MAX_SAMPLES);
}

/* Of all that has been decoded so far. */
static bool check_limits(struct decoder *decoder, struct error *error)
{
    uint64_t rows = decoder->profile->samples.count;
    vec_each (part, &decoder->parts)
        rows += part->count + part->late.count;
    if (rows > MAX_SAMPLES)
        return refuse_samples(decoder->profile->inputs[decoder->input], error);
    for (unsigned i = 0; i < decoder->worker_count; i++) {
        struct period_sum *periods = &decoder->workers[i].periods;
        period_sum_add(&decoder->builder->periods, periods->value);
        decoder->builder->periods.overflowed |= periods->overflowed;
        periods->value = 0;
    }
    return builder_check_limits(decoder->builder, decoder->input, error);
}

static void plan_parts(struct decoder *decoder, const struct input *input, size_t first_row)
{
    struct notes *notes = decoder->notes[decoder->input].by_chunk;
    decoder->first_part = decoder->parts.count;
    for (size_t i = 0; i < input->recording->chunks.count; i++)
        vec_push(&decoder->parts,
                 {.index = i,
                  .first = first_row + input->recording->chunks.items[i].first_sample,
                  .notes = notes ? &notes[i] : NULL});
    vec_each (source, &input->sources)
        for (size_t i = 0; i < (*source)->piece_count; i++)
            vec_push(&decoder->parts, {.source = *source, .index = i});
}

static bool decode_input(struct decoder *decoder, size_t first_row, struct error *error)
{
    struct input *input = decoder->profile->inputs[decoder->input];
    plan_parts(decoder, input, first_row);
    size_t count = decoder->parts.count - decoder->first_part;
    if (!count && !input->recording->side)
        return true;

    for (unsigned i = 0; i < decoder->worker_count; i++) {
        interner_begin_input(&decoder->workers[i].interner, decoder->input);
        reader_init(&decoder->workers[i].reader, input->recording);
    }
    decoder->object_count = objects_count(input->objects);
    decoder->symbols_claimed = NEW(atomic_bool, decoder->object_count);
    job_begin_stage(decoder->job, "Reading samples", count);
    if (decoder->worker_count > 1 && !decoder->profile->options.skip_stacks)
        decoder->likely = likely_objects_of(input);
    size_t tasks = decoder->likely.count + howmany(count, parts_in_a_task(decoder));
    bool whole =
        job_parallel(decoder->job, tasks, take_task, decoder) || error_set(error, "cancelled");
    free(decoder->symbols_claimed);
    if (whole)
        decode_snapshots(decoder, input);
    for (unsigned i = 0; i < decoder->worker_count; i++) {
        input->damaged_samples += decoder->workers[i].reader.malformed;
        reader_deinit(&decoder->workers[i].reader);
        interner_end_input(&decoder->workers[i].interner);
        if (decoder->workers[i].failed) {
            *error = decoder->workers[i].error;
            whole = false;
        }
    }
    if (!whole || !recording_unchanged(input->recording, error))
        return false;
    decoded_settle_readings(decoder);
    return check_limits(decoder, error);
}

/* Naming the frames needs none of the other tables, and so goes on beside their merging. */
static void finish_half(void *context, size_t half, unsigned worker UNUSED)
{
    struct decoder *decoder = context;
    if (half)
        builder_name_frames(decoder->builder, decoder->job);
    else
        decoded_merge(decoder);
}

static bool reserve_rows(struct decoder *decoder, struct error *error)
{
    const struct profile *profile = decoder->profile;
    uint64_t count = 0;
    bool has_cpu = false;
    for (size_t i = 0; i < profile->input_count; i++) {
        const struct recording *recording = profile->inputs[i]->recording;
        count += recording->sample_count;
        if (count > MAX_SAMPLES)
            return refuse_samples(profile->inputs[i], error);
        vec_each (event, &recording->events)
            has_cpu |= event_has(*event, SAMPLE_CPU);
    }
    if (!profile->options.skip_samples)
        builder_reserve_rows(decoder->builder, count, has_cpu);
    return true;
}

/* The first worker goes on with the builder's tables, so that only the others' need merging. */
static void swap_tables(struct decoder *decoder)
{
    struct tables tables = decoder->builder->tables;
    decoder->builder->tables = decoder->workers[0].interner.tables;
    decoder->workers[0].interner.tables = tables;
}

static bool decode_inputs(struct decoder *decoder, struct error *error)
{
    const struct profile *profile = decoder->profile;
    size_t first_row = profile->samples.count;
    size_t first_event = 0;
    swap_tables(decoder);
    for (; decoder->input < profile->input_count; decoder->input++) {
        const struct recording *recording = profile->inputs[decoder->input]->recording;
        decoder->events = recording->events.count ? decoder->all_events + first_event : NULL;
        if (!decode_input(decoder, first_row, error))
            return false;
        first_row += recording->sample_count;
        first_event += recording->events.count;
    }
    swap_tables(decoder);
    for (unsigned i = 1; i < decoder->worker_count; i++)
        decoder->workers[i].merged_frames =
            tables_merge_frames(&decoder->builder->tables, &decoder->workers[i].interner.tables);
    return job_parallel(decoder->job, 2, finish_half, decoder) || error_set(error, "cancelled");
}

bool decode_recordings(struct builder *builder, const uint16_t *events, struct input_notes *notes,
                       struct job *job, struct error *error)
{
    struct decoder decoder = {builder, builder->profile,     job,
                              notes,   .all_events = events, .worker_count = job_workers(job)};
    decoder.workers =
        xmalloc_aligned(_Alignof(struct worker), decoder.worker_count * sizeof(struct worker));
    for (unsigned i = 0; i < decoder.worker_count; i++) {
        decoder.workers[i] = (struct worker){.decoder = &decoder, .first_time = UINT64_MAX};
        interner_init(&decoder.workers[i].interner, decoder.profile);
    }
    bool whole = reserve_rows(&decoder, error) && decode_inputs(&decoder, error);
    for (unsigned i = 0; i < decoder.worker_count; i++) {
        interner_deinit(&decoder.workers[i].interner);
        free(decoder.workers[i].merged_frames);
        free(decoder.workers[i].merged_ids);
        vec_deinit(&decoder.workers[i].chunk_buckets);
    }
    free(decoder.workers);
    vec_each (part, &decoder.parts)
        vec_deinit(&part->late);
    vec_deinit(&decoder.parts);
    return whole;
}
