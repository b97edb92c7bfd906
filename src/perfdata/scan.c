/* The scan: one pass over the record headers that notes the chunks and keeps the sideband.
 *
 * Only a record's size tells where the next begins, so a worker that starts in the middle of a
 * stream has to guess. Its part counts only if the part before it ends exactly where it began. */
#include "perfdata/expand.h"
#include "perfdata/resume.h"

enum {
    CHUNK_BITS = 19,         /* chunks break at fixed offsets, whatever the number of workers */
    MIN_PART_SIZE = 4 << 20, /* less is not worth a thread */
    GUESS_RECORDS = 8,       /* so many headers must chain up */
};

struct description {
    struct record record;
    size_t payload_size;
};

/* What a run of records yields. */
struct part {
    struct walk walk;
    uint64_t begin, until; /* it takes the records that start between these */
    bool speculative;      /* it must leave the recording as it is */
    bool chunk_open;
    VEC(struct chunk) chunks;
    VEC(struct kept_record) sideband;
    VEC(struct description) descriptions;
    VEC(uint64_t) samples_by_event;
    struct arena arena;
    uint64_t counts[RECORD_TYPE_COUNT], unknown, orphans;
    uint64_t last_time;
};

struct scan {
    struct recording *recording;
    struct job *job;
    struct part *parts; /* the first is the sure one, and gathers the others */
    struct gaps gaps;   /* of the file being scanned */
};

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

static void apply_descriptions(struct recording *recording, struct part *part)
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
        apply_descriptions(recording, part); /* as in perf, none describes a later event */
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

static void scan_part(const struct scan *scan, struct part *part)
{
    struct recording *recording = scan->recording;
    struct walk *walk = &part->walk;
    struct record record;
    make_room_for_events(recording, part);
    while (walk->offset < part->until && !job_cancelled(scan->job)) {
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
            if (record.type == RECORD_SAMPLE)
                take_sample(recording, part, &record);
            else if (!take_other(recording, part, &record))
                return;
            walk->offset += record.size;
            if (record.type == RECORD_SAMPLE)
                take_run(recording, part, &record, pause);
        }
        job_advance(scan->job, walk->offset - start);
    }
}

static bool looks_like_records(struct cursor in)
{
    for (int count = 0; count < GUESS_RECORDS; count++) {
        if (cursor_left(&in) < RECORD_HEADER_SIZE)
            return false;
        struct record record = record_at(in.at, in.swapped, 0);
        if (!record_type_name(record.type) || record.size < RECORD_HEADER_SIZE ||
            record.size % sizeof(uint32_t))
            return false;
        cursor_bytes(&in, record.size);
    }
    return true;
}

static bool guess_begin(struct part *part)
{
    struct walk *walk = &part->walk;
    size_t size = MIN(walk->end - walk->offset, (GUESS_RECORDS + 1) * RECORD_MAX_SIZE);
    const uint8_t *bytes =
        window_show(&walk->window, walk->stream, walk->offset, size, &walk->error);
    for (size_t skip = 0; bytes && skip < MIN(size, RECORD_MAX_SIZE); skip++)
        if (looks_like_records(cursor_over(bytes + skip, size - skip, walk->swapped))) {
            part->begin = walk->offset += skip;
            return true;
        }
    return false;
}

static void scan_task(void *context, size_t index, unsigned worker UNUSED)
{
    const struct scan *scan = context;
    struct part *part = &scan->parts[index];
    if (!index || guess_begin(part))
        scan_part(scan, part);
}

#define vec_append_all(to, from)                                                                   \
    vec_each (item_, from)                                                                         \
    vec_push(to, *item_)

static void part_deinit(struct part *part)
{
    window_deinit(&part->walk.window);
    vec_deinit(&part->chunks);
    vec_deinit(&part->sideband);
    vec_deinit(&part->descriptions);
    vec_deinit(&part->samples_by_event);
    arena_deinit(&part->arena);
}

static void join(struct recording *recording, struct part *sure, struct part *next)
{
    vec_append_all(&sure->chunks, &next->chunks);
    vec_append_all(&sure->sideband, &next->sideband);
    vec_append_all(&sure->descriptions, &next->descriptions);
    for (size_t i = 0; i < next->samples_by_event.count; i++)
        sure->samples_by_event.items[i] += next->samples_by_event.items[i];
    for (size_t type = 0; type < RECORD_TYPE_COUNT; type++)
        sure->counts[type] += next->counts[type];
    sure->unknown += next->unknown;
    sure->orphans += next->orphans;
    sure->last_time = MAX(sure->last_time, next->last_time);
    sure->chunk_open = next->chunk_open;
    sure->walk.offset = next->walk.offset;
    vec_push(&recording->store->scan_arenas, next->arena);
    next->arena = (struct arena){0};
}

/* Takes the sure part as far towards UNTIL as the guesses hold. */
static void scan_in_parallel(struct scan *scan, uint64_t until)
{
    struct part *sure = scan->parts;
    uint64_t begin = sure->walk.offset;
    if (sure->walk.stop || until <= begin)
        return;
    size_t count = MIN(job_workers(scan->job), (until - begin) / MIN_PART_SIZE);
    if (count < 2)
        return;
    for (size_t i = 1; i < count; i++) {
        uint64_t border = (begin + (until - begin) / count * i) >> CHUNK_BITS << CHUNK_BITS;
        scan->parts[i - 1].until = border;
        scan->parts[i] = (struct part){.until = until, .speculative = true};
        walk_init(&scan->parts[i].walk, scan->recording, sure->walk.stream_index, border);
    }
    sure->speculative = true;
    job_parallel(scan->job, count, scan_task, scan);
    sure->speculative = false;
    for (struct part *next = sure + 1; next < sure + count; next++) {
        if (!sure->walk.stop && next->begin == sure->walk.offset && next->walk.stop != WALK_FAILED)
            join(scan->recording, sure, next);
        part_deinit(next);
    }
}

/* Moves the walk from garbage to the next records, if there are any. */
static bool pass_damage(struct scan *scan, struct walk *walk)
{
    apply_descriptions(scan->recording, scan->parts); /* they tell whether it is compressed */
    /* What is shown already is searched first, so that many small gaps stay cheap. */
    for (uint64_t at = walk->offset + 1, end = MIN(walk->end, walk->window.end);
         at < walk->end && !job_cancelled(scan->job); end = MIN(walk->end, at + 2 * RESUME_VIEW)) {
        const uint8_t *bytes = window_show(&walk->window, walk->stream, at, end - at, &walk->error);
        if (!bytes)
            return walk_halt(walk, WALK_FAILED);
        size_t skip;
        if (resume_find(scan->recording, bytes, end - at, end == walk->end, &skip)) {
            gaps_add(&scan->gaps, walk->offset, at + skip);
            walk->offset = at + skip;
            walk->stop = WALK_ON;
            return true;
        }
        at += skip;
    }
    return false;
}

/* Leaves the sure part's walk where the stream's plain records end, or LIMIT bytes on. */
static void scan_stream(struct scan *scan, uint32_t index, uint64_t limit)
{
    struct part *sure = scan->parts;
    window_deinit(&sure->walk.window);
    walk_init(&sure->walk, scan->recording, index,
              scan->recording->store->streams.items[index].begin);
    sure->chunk_open = false;
    uint64_t until = sure->walk.offset + MIN(limit, sure->walk.end - sure->walk.offset + 1);
    /* A pipe's events come first, and every part needs them. */
    sure->until = MIN(until, sure->walk.offset + (1U << CHUNK_BITS));
    scan_part(scan, sure);
    scan_in_parallel(scan, MIN(until, sure->walk.end));
    sure->until = until;
    if (!sure->walk.stop)
        scan_part(scan, sure);
    while (sure->walk.stop == WALK_GARBAGE && pass_damage(scan, &sure->walk)) {
        sure->chunk_open = false;
        scan_part(scan, sure);
    }
}

static void note_ending(struct recording *recording, const struct walk *walk,
                        const struct gaps *gaps)
{
    const struct stream *stream = walk->stream;
    uintmax_t offset = walk->offset, lost = stream->end - walk->offset;
    double share = lost ? 100.0 * (double)lost / (double)(stream->end - stream->begin) : 0;
    const char *file = recording->is_directory ? basename(stream->name) : "the file";
    bool unfinished = !walk->stream_index && recording->store->unfinished;
    gaps_note(gaps, recording, file, stream->end - stream->begin);
    if (walk->stop == WALK_GARBAGE ||
        (walk->stop == WALK_CUT && lost && stream->end < stream->size))
        recording_note_damage(
            recording, DAMAGE_GARBAGE, offset, lost,
            "the recording is incomplete: %s is damaged at byte %ju (%s%s); the "
            "records before were read, and the %ju bytes after (%.0f%%) were not%s",
            file, offset, walk->fault ? "compressed data: " : "",
            walk->fault ?: "no record begins there", lost, share,
            unfinished ? "; its recorder did not finish the header either" : "");
    else if (unfinished)
        recording_note_damage(recording, DAMAGE_UNFINISHED, offset, 0,
                              "the recording is incomplete: its recorder was killed or is still "
                              "running; all whole records up to byte %ju were read, but the "
                              "header's list of build ids is missing",
                              offset);
    else if (stream->end > stream->size)
        recording_note_damage(recording, DAMAGE_CUT, offset, lost,
                              "the recording is incomplete: %s was cut off; all whole records up "
                              "to byte %ju were read, and %ju bytes of records (%.0f%%) are lost",
                              file, offset, lost, share);
    else if (walk->stop == WALK_CUT)
        recording_note_damage(recording, DAMAGE_CUT, offset, 0,
                              "the recording is incomplete: %s ends within a record; all whole "
                              "records up to byte %ju were read",
                              file, offset);
}

static bool take_expanded(void *context, const struct record *record)
{
    const struct scan *scan = context;
    if (record->type != RECORD_SAMPLE)
        return take_other(scan->recording, scan->parts, record);
    take_sample(scan->recording, scan->parts, record);
    return true;
}

static bool scan_file(struct scan *scan, uint32_t index, uint64_t limit, struct error *error)
{
    struct recording *recording = scan->recording;
    struct walk *walk = &scan->parts->walk;
    scan->gaps = (struct gaps){0};
    scan_stream(scan, index, limit);
    if (walk->stop == WALK_COMPRESSED) {
        scan->parts->chunk_open = false;
        walk_expand(walk, recording,
                    &(struct expansion){limit, take_expanded, scan, scan->parts->counts},
                    scan->job);
        recording->is_compressed = true;
    }
    recording->partial |= walk->stop == WALK_ON && walk->offset < walk->end;
    if (!recording->partial)
        note_ending(recording, walk, &scan->gaps);
    if (walk->stop == WALK_FAILED)
        return error_set(error, "%s", walk->error.message);
    return stream_unchanged(walk->stream, error);
}

static int compare_kept(const void *a, const void *b)
{
    return moment_compare(((const struct kept_record *)a)->moment,
                          ((const struct kept_record *)b)->moment);
}

/* Drops the malformed sideband records, and counts and dates the others. */
static void settle_sideband(struct recording *recording, struct part *all)
{
    size_t count = 0;
    vec_each (kept, &all->sideband) {
        struct sideband sideband;
        if (!sideband_parse(recording, kept->bytes, kept->moment.locator, &sideband)) {
            recording->store->malformed_records++;
            continue;
        }
        recording_count_sideband(recording, &sideband);
        kept->moment.time = sideband.time;
        all->sideband.items[count++] = *kept;
    }
    all->sideband.count = count;
}

/* Times give an order only if every event that wrote a record wrote them. */
static bool can_order_by_time(const struct recording *recording)
{
    bool any = false;
    vec_each (each, &recording->events) {
        const struct event *event = *each;
        any |= event_is_timed(event);
        for (size_t type = 0; !event_is_timed(event) && type < ARRAY_SIZE(event->record_counts);
             type++)
            if (event->record_counts[type] && type != RECORD_LOST_SAMPLES)
                return false;
    }
    return any;
}

/* Moves what was found into the recording. */
static void settle(struct recording *recording, struct part *all)
{
    struct recording_store *store = recording->store;
    apply_descriptions(recording, all);
    memcpy(recording->record_counts, all->counts, sizeof all->counts);
    recording->unknown_records = all->unknown;
    recording->orphan_samples = all->orphans;
    for (size_t i = 0; i < all->samples_by_event.count; i++)
        recording->events.items[i]->record_counts[RECORD_SAMPLE] = all->samples_by_event.items[i];
    settle_sideband(recording, all);
    recording->ordered_by_time = can_order_by_time(recording);

    recording->first_time = recording->last_time = recording->ordered_by_time ? all->last_time : 0;
    vec_each (chunk, &all->chunks) {
        if (!recording->ordered_by_time || !chunk->sample_count)
            chunk->earliest = chunk->latest = recording->last_time;
        chunk->first_sample = recording->sample_count;
        recording->sample_count += chunk->sample_count;
        recording->first_time = MIN(recording->first_time, chunk->earliest);
        vec_push(&recording->chunks, *chunk);
    }
    chunk_order_init(&store->chunk_order, recording->chunks.items, recording->chunks.count);
    recording->record_counts[RECORD_SAMPLE] = recording->sample_count + all->orphans;

    if (recording->ordered_by_time)
        vec_sort(&all->sideband, compare_kept);
    else
        vec_each (kept, &all->sideband)
            kept->moment.time = 0;
    store->sideband = all->sideband.items;
    recording->sideband_count = all->sideband.count;
    all->sideband.items = NULL;
    vec_push(&store->scan_arenas, all->arena);
    all->arena = (struct arena){0};
}

bool scan_records(struct recording *recording, uint64_t limit, struct job *job, struct error *error)
{
    struct scan scan = {recording, job, NEW(struct part, job_workers(job))};
    size_t streams = recording->store->streams.count;
    job_begin_stage(job, "Scanning", limit ? MIN(limit, recording->size) : recording->size);
    /* A directory's first file names the programs, so it gets the limit to itself. */
    uint64_t share = limit ? limit / MAX(streams / 2 - 1, 1) + 1 : UINT64_MAX;
    bool sound = true;
    for (uint32_t index = 0; sound && index < streams && !job_cancelled(job); index += 2)
        sound = scan_file(&scan, index, limit && !index ? limit : share, error);
    if (sound && !job_cancelled(job))
        settle(recording, scan.parts);
    part_deinit(scan.parts);
    free(scan.parts);
    return sound;
}
