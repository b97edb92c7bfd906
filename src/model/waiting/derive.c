#include "model/waiting/derive.h"

#include "model/waiting/measure.h"
#include "model/waiting/replay.h"

struct deriving {
    struct builder *builder;
    struct profile *profile;
    size_t input;
    struct waits *waits;
    struct stack_facts facts;
    uint16_t events[WAIT_EVENTS];
    size_t row_count;
};

/* A sighting as a bucket, but for its event. */
struct seen {
    struct context context;
    struct wait_cause cause;
    frame_id frame;
    stack_id stack;
};

static const char *missing_stack_name(bucket_id stack)
{
    switch (stack) {
    case STACK_OF_START:
        return "[start]";
    case STACK_OF_EXIT:
        return "[exit]";
    case STACK_UNSAMPLED:
        return "[unsampled]";
    case STACK_LOST:
        return "[lost records]";
    default:
        return "[no stack]";
    }
}

static struct seen see(struct deriving *deriving, struct sighting sighting, uint32_t state,
                       bool preempted)
{
    const struct profile *profile = deriving->profile;
    struct seen seen = {.cause = {sighting.life, state, NO_ID, NO_ID, NO_ID, NO_ID, NO_ID}};
    if (sighting.stack >= STACK_OF_START) {
        const struct life *life = &deriving->waits->lives.items[sighting.life];
        seen.context = (struct context){life->pid, life->tid, sighting.comm,
                                        .input = (uint8_t)deriving->input};
    } else {
        struct bucket bucket = profile->buckets[sighting.stack];
        struct wait_frames frames = {bucket, bucket, NO_ID};
        seen.context = profile->contexts[bucket.context];
        if (state == STATE_RUNNING ||
            bucket_wait_frames(&deriving->facts, sighting.stack, preempted, &frames)) {
            seen.frame = frames.waiter.frame;
            seen.stack = frames.waiter.stack;
            seen.cause.call = frames.call;
            if (memcmp(&frames.whole, &frames.waiter, sizeof frames.whole)) {
                seen.cause.leaf = frames.whole.frame;
                seen.cause.callers = frames.whole.stack;
            }
            return seen;
        }
        seen.context.stack_end = STACK_NONE;
    }
    seen.frame = builder_made_up_frame(deriving->builder, missing_stack_name(sighting.stack));
    seen.stack = NO_ID;
    return seen;
}

static bucket_id bucket_for(struct deriving *deriving, const struct seen *seen,
                            enum wait_event event)
{
    if (!deriving->waits->has_event[event])
        return NO_ID;
    struct context context = seen->context;
    context.event = deriving->events[event];
    context.cause = profile_keep_cause(deriving->profile, &seen->cause);
    return builder_bucket(
        deriving->builder,
        (struct bucket){builder_context(deriving->builder, context), seen->frame, seen->stack});
}

static struct wait_site site_for(struct deriving *deriving, const struct site_key *key)
{
    struct wait_site site = {key->waker.life, {NO_ID, NO_ID, NO_ID, NO_ID}};
    struct seen own = see(deriving, key->own, key->state, key->preempted), waker = {0};
    if (site.waker != NO_ID) {
        waker = see(deriving, key->waker, key->state, false);
        own.cause.waker = bucket_for(deriving, &waker, WAIT_WAKERS);
    }
    site.buckets[WAIT_WALL] = bucket_for(deriving, &own, WAIT_WALL);
    site.buckets[WAIT_PATH] = bucket_for(deriving, &own, WAIT_PATH);
    if (key->state != STATE_RUNNING)
        site.buckets[WAIT_WAITING] = bucket_for(deriving, &own, WAIT_WAITING);
    if (site.waker != NO_ID) {
        waker.cause.waker = own.cause.waker;
        waker.cause.wait = site.buckets[WAIT_WAITING];
        site.buckets[WAIT_WAKERS] = bucket_for(deriving, &waker, WAIT_WAKERS);
    }
    return site;
}

static void add_loose_waits(struct deriving *deriving, const struct input_notes *notes,
                            struct intern_table *sites)
{
    for (size_t chunk = 0; chunk < notes->chunk_count; chunk++) {
        vec_each (note, &notes->by_chunk[chunk].loose) {
            struct site_key key = {{NO_ID, note->bucket}, {NO_ID, NO_ID}, STATE_UNKNOWN};
            vec_push(&deriving->waits->loose,
                     {note->end, note->length, intern(sites, &key, sizeof key)});
        }
    }
}

static void mark_idle_lives(struct waits *waits)
{
    enum { IDLE_BELOW_ONE_IN = 100 };
    uint64_t *awaited = NEW(uint64_t, waits->lives.count);
    vec_each (life, &waits->lives) {
        for (size_t i = 0; i < life->stretches.count; i++) {
            struct stretch stretch = life->stretches.items[i];
            uint32_t waker = stretch.site == NO_ID ? NO_ID : waits->sites.items[stretch.site].waker;
            if (waker != NO_ID)
                awaited[waker] += stretch_end(life, i) - stretch.start;
        }
    }
    for (size_t i = 0; i < waits->lives.count; i++) {
        struct life *life = &waits->lives.items[i];
        uint64_t busy =
            life->time_in[STATE_RUNNING] + life->time_in[STATE_QUEUED] + life->time_in[STATE_DISK];
        life->is_idle = waits->has_event[WAIT_WALL] &&
                        MAX(busy, awaited[i]) < (life->end - life->start) / IDLE_BELOW_ONE_IN;
    }
    free(awaited);
}

/* A sample without a period has a row all the same, since another cut may give it one. */
static void add_sample(void *context, struct stretch stretch, bucket_id bucket, uint64_t period)
{
    struct deriving *deriving = context;
    struct builder *builder = deriving->builder;
    struct samples *samples = &deriving->profile->samples;
    cost_add(&builder->tables.costs.items[bucket], (struct cost){period, period != 0});
    period_sum_add(&builder->periods, period);
    if (deriving->waits->row_count)
        samples_set_row(
            samples, samples->count++,
            (struct sample_row){stretch.start, period, NO_LOCATOR, bucket, stretch.cpu});
}

static void count_row(void *context, struct stretch stretch UNUSED, bucket_id bucket UNUSED,
                      uint64_t period UNUSED)
{
    ++*(size_t *)context;
}

static void add_samples(struct deriving *deriving)
{
    struct waits *waits = deriving->waits;
    size_t count = 0;
    waits->first_row = deriving->profile->samples.count;
    if (!deriving->profile->options.skip_samples)
        waits_measure(waits, &(struct wait_cut){.has_windows = true, .has_origins = true},
                      count_row, &count);
    if (count > MAX_SAMPLES - waits->first_row) {
        deriving->builder->too_many_samples = true;
        return;
    }
    if (count)
        builder_reserve_rows(deriving->builder, count, false);
    waits->row_count = count;
    waits_measure(waits, &(struct wait_cut){0}, add_sample, deriving);
}

static void add_events(struct deriving *deriving)
{
    struct profile *profile = deriving->profile;
    struct event_request request = {.unit = EVENT_UNIT_TIME, .has_stacks = true};
    for (size_t i = 0; i < WAIT_EVENTS; i++) {
        if (!deriving->waits->has_event[i])
            continue;
        request.name = wait_event_names[i];
        deriving->events[i] = builder_event(deriving->builder, deriving->input, &request);
        profile->events[deriving->events[i]].is_derived = true;
    }
}

bool derive_waits(struct builder *builder, size_t index, struct input_notes *notes, struct job *job)
{
    struct profile *profile = builder->profile;
    struct input *input = profile->inputs[index];
    if (!input->recording->ordered_by_time)
        return true;
    struct deriving deriving = {builder, profile, index};
    struct intern_table sites;
    stack_facts_init(&deriving.facts, profile);
    struct waits *waits = deriving.waits =
        replay_notes(profile, index, notes, &deriving.facts, &sites, job);
    profile_keep_waits(profile, index, waits);
    if (!job_cancelled(job)) {
        add_events(&deriving);
        add_loose_waits(&deriving, notes, &sites);
        for (uint32_t i = 0; i < sites.count; i++)
            vec_push(&waits->sites, site_for(&deriving, (const struct site_key *)sites.keys + i));
        mark_idle_lives(waits);
        add_samples(&deriving);
    }
    /* Other recordings keep perf's span, from the first sample to the last. */
    if (input_is_of_wall_time(input)) {
        builder_note_time(builder, input->first_time = waits->start);
        builder_note_time(builder, input->last_time = waits->end);
    }
    intern_deinit(&sites);
    stack_facts_deinit(&deriving.facts);
    return !job_cancelled(job);
}
