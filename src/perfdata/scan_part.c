#include "perfdata/scan_part.h"

#include "perfdata/resume.h"

static inline struct chunk *extend_chunk(struct part *part, const struct record *record)
{
    if (!part->chunk_open || (vec_last(&part->chunks)->locator ^ record->locator) >> CHUNK_BITS)
        vec_push(&part->chunks, {.locator = record->locator, .earliest = UINT64_MAX});
    part->chunk_open = true;
    struct chunk *chunk = vec_last(&part->chunks);
    chunk->size = (uint32_t)(record->locator - chunk->locator) + record->size;
    return chunk;
}

static inline void take_sample(const struct recording *recording, struct part *part,
                               const struct record *record)
{
    const struct event *event = sample_event(recording, record);
    if (!event) {
        part->orphans++;
        return;
    }
    part->samples_by_event.items[event->index]++;
    uint64_t time = sample_time(event, record, recording->swapped);
    struct chunk *chunk = extend_chunk(part, record);
    chunk->sample_count++;
    chunk->earliest = MIN(chunk->earliest, time);
    chunk->latest = MAX(chunk->latest, time);
    if (!is_time_of_totals(event, time))
        part->last_time = MAX(part->last_time, time);
}

/* Takes the samples of one event that follow FIRST, which was just taken, while they start before
 * UNTIL and lie well within the window. Most of a recording is such runs. */
static void take_run(const struct recording *recording, struct part *part,
                     const struct record *first, uint64_t until)
{
    const struct event *event = sample_event(recording, first);
    struct walk *walk = &part->walk;
    size_t id_offset = recording->store->id_offset, room = RECORD_MAX_SIZE + RECORD_HEADER_SIZE;
    if (!event || !event->time_offset || event_is_bpf_output(event) || walk->swapped ||
        id_offset + sizeof(uint64_t) > event->head_size || first->size < event->head_size ||
        MIN(walk->window.end, walk->end) < walk->offset + room)
        return;
    uint64_t chunk_end = (locator_offset(first->locator) | ((1U << CHUNK_BITS) - 1)) + 1;
    until = MIN(MIN(until, chunk_end), MIN(walk->window.end, walk->end) - room);
    const uint8_t *start = first->bytes + first->size, *at = start;
    const uint8_t *end = start + (MAX(until, walk->offset) - walk->offset);
    uint64_t id = load_u64(first->bytes + id_offset, false);
    struct chunk chunk = *vec_last(&part->chunks);
    for (struct record record = record_at(at, false, 0), next; at < end; record = next) {
        if (record.type != RECORD_SAMPLE || record.size < event->head_size ||
            (id_offset && load_u64(at + id_offset, false) != id))
            break;
        record_prefetch_ahead(&record);
        next = record_at(at + record.size, false, 0);
        if (!record_is_plausible(&next))
            break;
        uint64_t time = time_or_zero(load_u64(at + event->time_offset, false));
        chunk.earliest = MIN(chunk.earliest, time);
        chunk.latest = MAX(chunk.latest, time);
        part->last_time = MAX(part->last_time, time);
        chunk.sample_count++;
        at = next.bytes;
    }
    chunk.size += (uint32_t)(at - start);
    part->samples_by_event.items[event->index] +=
        chunk.sample_count - vec_last(&part->chunks)->sample_count;
    *vec_last(&part->chunks) = chunk;
    walk->offset += (uint64_t)(at - start);
}

static void make_room_for_events(const struct recording *recording, struct part *part)
{
    while (part->samples_by_event.count < recording->events.count)
        vec_push(&part->samples_by_event, 0);
}

static bool keep_description(struct part *part, const struct record *record, size_t payload_size)
{
    struct description description = {*record, payload_size};
    uint8_t *copy = arena_alloc(&part->arena, record->size + payload_size);
    description.record.bytes = memcpy(copy, record->bytes, record->size);
    vec_push(&part->descriptions, description);
    return stream_read(part->walk.stream, part->walk.offset + record->size, copy + record->size,
                       payload_size, &part->walk.error);
}

void part_apply_descriptions(struct recording *recording, struct part *part)
{
    vec_each (description, &part->descriptions)
        features_add_record(recording, &description->record, description->payload_size);
    part->descriptions.count = 0;
}

/* Takes any record but a sample, and steps over its payload. False to stop before it. */
static bool take_other(struct recording *recording, struct part *part, const struct record *record)
{
    struct walk *walk = &part->walk;
    uint64_t payload;
    if (!walk_payload(walk, record, &payload))
        return false;
    if (record_is_compressed(record))
        return walk_halt(walk, WALK_COMPRESSED);
    if (record->type == RECORD_ATTR) {
        if (part->speculative)
            return false;
        part_apply_descriptions(recording, part); /* as in perf, none describes a later event */
        if (!events_add_record(recording, record, &walk->error))
            return walk_halt(walk, WALK_FAILED);
        make_room_for_events(recording, part);
    }
    enum record_role role = record_role(record->type);
    if (role == ROLE_DESCRIPTION && !keep_description(part, record, payload))
        return walk_halt(walk, WALK_FAILED);
    if (record->type == RECORD_AUXTRACE_INFO && recording->store->leaves_switches) {
        if (part->speculative)
            return false;
        recording->store->leaves_switches = false;
    }
    if (record_is_switch(record))
        extend_chunk(part, record);
    if (role == ROLE_SIDEBAND && !(record_is_switch(record) && recording->store->leaves_switches)) {
        const uint8_t *kept = sideband_keep(recording, record, &part->arena);
        if (kept)
            vec_push(&part->sideband, {{0, record->locator}, kept});
    }
    if (record_type_name(record->type))
        part->counts[record->type]++;
    else
        part->unknown++;
    part->chunk_open &= !payload;
    walk->offset += payload;
    return true;
}

bool part_take(struct recording *recording, struct part *part, const struct record *record)
{
    if (record->type != RECORD_SAMPLE)
        return take_other(recording, part, record);
    take_sample(recording, part, record);
    return true;
}

void part_scan(struct recording *recording, struct job *job, struct part *part)
{
    struct walk *walk = &part->walk;
    struct record record;
    make_room_for_events(recording, part);
    while (walk->offset < part->until && !job_cancelled(job)) {
        uint64_t start = walk->offset;
        uint64_t pause = MIN(part->until, start + (1U << CHUNK_BITS));
        while (walk->offset < pause) {
            if (!walk_peek(walk, &record))
                return;
            record_prefetch_ahead(&record);
            if (record_may_be_torn(&record, MIN(walk->end - walk->offset, RECORD_MAX_SIZE),
                                   walk->swapped)) {
                walk_halt(walk, WALK_GARBAGE);
                return;
            }
            if (!part_take(recording, part, &record))
                return;
            walk->offset += record.size;
            if (record.type == RECORD_SAMPLE)
                take_run(recording, part, &record, pause);
        }
        job_advance(job, walk->offset - start);
    }
}

void part_deinit(struct part *part)
{
    window_deinit(&part->walk.window);
    vec_deinit(&part->chunks);
    vec_deinit(&part->sideband);
    vec_deinit(&part->descriptions);
    vec_deinit(&part->samples_by_event);
    arena_deinit(&part->arena);
}
