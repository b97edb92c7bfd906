#include "model/build/builder.h"

void builder_init(struct builder *builder, struct input **inputs, size_t count,
                  const struct profile_options *options)
{
    *builder = (struct builder){.profile = profile_create(inputs, count, options)};
}

void builder_show(struct builder *builder)
{
    struct profile *profile = builder->profile;
    const struct tables *tables = &builder->tables;
    profile->contexts = tables->contexts.keys;
    profile->stacks = tables->stacks.keys;
    profile->buckets = tables->buckets.keys;
    profile->bucket_costs = tables->costs.items;
    profile->context_count = tables->contexts.count;
    profile->stack_count = tables->stacks.count;
    profile->bucket_count = tables->buckets.count;
}

struct profile *builder_finish(struct builder *builder)
{
    struct profile *profile = builder->profile;
    builder_show(builder);
    intern_take_keys(&builder->tables.contexts);
    intern_take_keys(&builder->tables.stacks);
    intern_take_keys(&builder->tables.buckets);
    intern_deinit(&builder->tables.frames);
    for (size_t i = 0; i < profile->bucket_count; i++)
        cost_add(&profile->events[profile->contexts[profile->buckets[i].context].event].total,
                 profile->bucket_costs[i]);
    for (size_t i = 0; i < profile->event_count; i++)
        if (profile->events[i].whole != i)
            cost_add(&profile->events[profile->events[i].whole].total, profile->events[i].total);
    vec_deinit(&builder->events_by_name);
    vec_deinit(&builder->joining);
    string_pool_deinit(&builder->event_names);
    vec_deinit(&builder->path_hashes);
    vec_deinit(&builder->path);
    return profile;
}

void builder_abandon(struct builder *builder)
{
    tables_deinit(&builder->tables);
    profile_destroy(builder_finish(builder));
}

bool builder_check_limits(const struct builder *builder, size_t index, struct error *error)
{
    const struct input *input = builder->profile->inputs[index];
    if (builder->too_many_events)
        return error_set(error, "%s: more than the limit of %d events", input->name,
                         MAX_PROFILE_EVENTS);
    if (builder->too_many_samples)
        return error_set(error, "%s: more than the limit of %d samples", input->name, MAX_SAMPLES);
    if (builder->periods.overflowed || builder->repeats.overflowed)
        return error_set(
            error, "%s: its samples' %ss add up to more than the limit of 2^64 - 1%s", input->name,
            builder->profile->options.period_from_weight ? "weight" : "period",
            input->recording->sample_count ? "; `perfdrill script` can still list them" : "");
    return true;
}

static bool units_join(const char *a, const char *b)
{
    return !a || !b || (!strcmp(a, b) && strcmp(a, EVENT_UNIT_COUNT));
}

static uint32_t find_event_by_unit(const struct builder *builder, size_t input,
                                   const struct event_request *request)
{
    if (request->recorded && event_is_dummy(request->recorded))
        return NO_ID;
    const struct profile *profile = builder->profile;
    size_t count = request->joins_by_unit ? profile->event_count : builder->joining.count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = request->joins_by_unit ? i : builder->joining.items[i];
        const struct profile_event *event = &profile->events[index];
        if (!event_is_dummy(event->recorded) && units_join(request->unit, event->unit) &&
            !profile_event_in(profile, input, index))
            return index;
    }
    return NO_ID;
}

/* Where the first event with the request's name and unit is noted. */
static uint32_t *event_named(struct builder *builder, const struct event_request *request)
{
    char *key = xasprintf("%s\n%s", request->name, request->unit ?: "");
    uint32_t id = string_pool_add(&builder->event_names, key);
    free(key);
    if (id == builder->events_by_name.count)
        vec_push(&builder->events_by_name, NO_ID);
    return &builder->events_by_name.items[id];
}

static const char *lasting(struct profile *profile, const char *string)
{
    return string ? profile_string(profile, profile_intern(profile, string)) : NULL;
}

static const struct event *blank_event(struct profile *profile, const char *name)
{
    struct event *event = arena_alloc(&profile->arena, sizeof *event);
    *event = (struct event){.index = NO_ID,
                            .name = lasting(profile, name),
                            .attr.type = UINT32_MAX,
                            .leader = event,
                            .member_count = 1,
                            .unit = "",
                            .scale = 1};
    return event;
}

static uint32_t new_event(struct builder *builder, const struct event_request *request)
{
    struct profile *profile = builder->profile;
    if (profile->event_count == builder->event_capacity) {
        builder->event_capacity = 2 * builder->event_capacity + 4;
        profile->events =
            xreallocarray(profile->events, builder->event_capacity, sizeof *profile->events);
    }
    uint32_t index = (uint32_t)profile->event_count++;
    profile->events[index] = (struct profile_event){.whole = index, .leader = index, .members = 1};
    if (request->joins_by_unit)
        vec_push(&builder->joining, index);
    return index;
}

/* What knows its unit names an event, and what perf recorded describes it. */
static void describe_event(struct profile *profile, struct profile_event *event,
                           const struct event_request *request, const struct event *own)
{
    if (!event->name || (!event->unit && request->unit)) {
        event->name = lasting(profile, request->name);
        event->unit = lasting(profile, request->unit);
        event->counts_nanoseconds = event->unit && !strcmp(event->unit, EVENT_UNIT_TIME);
        event->counts_bytes = event->unit && !strcmp(event->unit, EVENT_UNIT_BYTES);
    }
    if (!event->recorded || (event->recorded->index == NO_ID && request->recorded))
        event->recorded = own;
    event->has_stacks |= request->has_stacks;
}

uint16_t builder_event(struct builder *builder, size_t input, const struct event_request *request)
{
    struct profile *profile = builder->profile;
    uint32_t *named = event_named(builder, request);
    /* The first input's events keep their indexes, even those that share a name. */
    uint32_t index = input || !request->recorded ? *named : NO_ID;
    if (index == NO_ID && input)
        index = find_event_by_unit(builder, input, request);
    if (index == NO_ID && profile->event_count == MAX_PROFILE_EVENTS) {
        builder->too_many_events = true;
        return 0;
    }
    if (index == NO_ID)
        index = new_event(builder, request);
    if (*named == NO_ID)
        *named = index;
    const struct event *own = request->recorded ?: blank_event(profile, request->name);
    describe_event(profile, &profile->events[index], request, own);
    profile_note_event_in(profile, input, index, own);
    return (uint16_t)index;
}

bool builder_name_frames(struct builder *builder, struct job *job)
{
    struct intern_table *frames = &builder->tables.frames;
    bool whole = profile_name_frames(builder->profile, frames->keys, frames->count, job);
    intern_deinit(frames);
    return whole;
}

frame_id builder_made_up_frame(struct builder *builder, const char *name)
{
    struct profile *profile = builder->profile;
    struct frame frame = {.function = profile_made_up_function(profile, name),
                          .cpumode = CPUMODE_USER};
    /* Once the frames are named, their table holds only the made-up ones, which come last. */
    struct intern_table *made_up = &builder->tables.frames;
    frame_id first = profile->frame_count - made_up->count;
    frame_id id = first + builder_frame(builder, (struct frame_key){.offset = frame.function});
    if (id == profile->frame_count)
        profile->frame_count = stable_append(&profile->frames, &frame, sizeof frame) + 1;
    return id;
}

static uint32_t hash_of_stack(struct builder *builder, stack_id stack)
{
    if (stack == NO_ID)
        return 0;
    const struct stack *nodes = builder->tables.stacks.keys;
    for (size_t i = builder->path_hashes.count; i <= stack; i++) {
        stack_id parent = nodes[i].parent;
        vec_push(
            &builder->path_hashes,
            path_hash(parent == NO_ID ? 0 : builder->path_hashes.items[parent], nodes[i].frame));
    }
    return builder->path_hashes.items[stack];
}

stack_id builder_stack(struct builder *builder, stack_id parent, frame_id frame)
{
    stack_id stack = tables_stack(&builder->tables, (struct stack){parent, frame},
                                  path_hash(hash_of_stack(builder, parent), frame));
    builder_show(builder);
    return stack;
}

stack_id builder_path(struct builder *builder, const frame_id *frames, size_t count)
{
    size_t shared = 0;
    while (shared < MIN(count, builder->path.count) &&
           builder->path.items[shared].frame == frames[shared])
        shared++;
    builder->path.count = shared;
    vec_reserve(&builder->path, count - shared);
    struct path_step *path = builder->path.items;
    for (size_t i = shared; i < count; i++) {
        path[i].frame = frames[i];
        path[i].hash = path_hash(i ? path[i - 1].hash : 0, frames[i]);
        intern_prefetch(&builder->tables.stacks, path[i].hash);
    }
    for (size_t i = shared; i < count; i++) {
        struct stack node = {i ? path[i - 1].stack : NO_ID, frames[i]};
        path[i].stack = tables_stack(&builder->tables, node, path[i].hash);
    }
    builder->path.count = count;
    builder_show(builder);
    return count ? path[count - 1].stack : NO_ID;
}

context_id builder_context(struct builder *builder, struct context context)
{
    context_id id = intern(&builder->tables.contexts, &context, sizeof context);
    builder_show(builder);
    return id;
}

bucket_id builder_bucket(struct builder *builder, struct bucket bucket)
{
    bucket_id id = tables_bucket(&builder->tables, &bucket, bucket_hash(bucket));
    builder_show(builder);
    return id;
}

void builder_reserve_rows(struct builder *builder, size_t more, bool has_cpu)
{
    struct samples *samples = &builder->profile->samples;
    size_t count = builder->row_capacity = samples->count + more;
    samples->time = xreallocarray(samples->time, count, sizeof *samples->time);
    samples->period = xreallocarray(samples->period, count, sizeof *samples->period);
    samples->locator = xreallocarray(samples->locator, count, sizeof *samples->locator);
    samples->bucket = xreallocarray(samples->bucket, count, sizeof *samples->bucket);
    if (has_cpu || samples->cpu) {
        size_t known = samples->cpu ? samples->count : 0;
        samples->cpu = xreallocarray(samples->cpu, count, sizeof *samples->cpu);
        for (size_t i = known; i < samples->count; i++)
            samples->cpu[i] = NO_CPU;
    }
}

void builder_note_time(struct builder *builder, uint64_t time)
{
    struct profile *profile = builder->profile;
    if (time && (!profile->first_time || time < profile->first_time))
        profile->first_time = time;
    profile->last_time = MAX(profile->last_time, time);
}

static void set_repeats(struct builder *builder, uint64_t repeats)
{
    struct samples *samples = &builder->profile->samples;
    if (samples->count >= builder->repeats_capacity) {
        builder->repeats_capacity = builder->row_capacity;
        samples->repeats =
            xreallocarray(samples->repeats, builder->repeats_capacity, sizeof *samples->repeats);
    }
    while (samples->repeats_count < samples->count)
        samples->repeats[samples->repeats_count++] = 1;
    samples->repeats[samples->repeats_count++] = repeats;
}

void builder_sample(struct builder *builder, struct sample_row row, uint64_t repeats)
{
    cost_add(&builder->tables.costs.items[row.bucket], (struct cost){row.period, repeats});
    period_sum_add(&builder->periods, row.period);
    period_sum_add(&builder->repeats, repeats);
    builder_note_time(builder, row.time);

    struct samples *samples = &builder->profile->samples;
    builder->too_many_samples |= samples->count == MAX_SAMPLES;
    if (builder->profile->options.skip_samples || builder->too_many_samples)
        return;
    bool has_cpu = row.cpu != NO_CPU;
    if (samples->count == builder->row_capacity || (has_cpu && !samples->cpu))
        builder_reserve_rows(builder, samples->count / 2 + 64, has_cpu);
    if (repeats != 1)
        set_repeats(builder, repeats);
    samples_set_row(samples, samples->count++, row);
}
