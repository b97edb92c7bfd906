/* The scan: one pass over the record headers that notes the chunks and keeps the sideband.
 *
 * Only a record's size tells where the next begins, so a worker that starts in the middle of a
 * stream has to guess. Its part counts only if the part before it ends exactly where it began. */
#include "perfdata/expand.h"
#include "perfdata/resume.h"
#include "perfdata/scan_part.h"

enum {
    MIN_PART_SIZE = 4 << 20, /* less is not worth a thread */
    GUESS_RECORDS = 8,       /* so many headers must chain up */
};

struct scan {
    struct recording *recording;
    struct job *job;
    struct part *parts; /* the first is the sure one, and gathers the others */
    struct gaps gaps;   /* of the file being scanned */
};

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
        part_scan(scan->recording, scan->job, part);
}

#define vec_append_all(to, from)                                                                   \
    vec_each (item_, from)                                                                         \
    vec_push(to, *item_)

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
    part_apply_descriptions(scan->recording, scan->parts); /* they tell whether it is compressed */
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
    part_scan(scan->recording, scan->job, sure);
    scan_in_parallel(scan, MIN(until, sure->walk.end));
    sure->until = until;
    if (!sure->walk.stop)
        part_scan(scan->recording, scan->job, sure);
    while (sure->walk.stop == WALK_GARBAGE && pass_damage(scan, &sure->walk)) {
        sure->chunk_open = false;
        part_scan(scan->recording, scan->job, sure);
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
    return part_take(scan->recording, scan->parts, record);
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

/* They come in long runs, one for each time that a buffer was written, so most halves are in order
 * already. SPARE has room for half of them. */
static void sort_kept(struct kept_record *records, size_t count, struct kept_record *spare)
{
    size_t half = count / 2;
    if (!half)
        return;
    sort_kept(records, half, spare);
    sort_kept(records + half, count - half, spare);
    struct kept_record *right = records + half, *out = right;
    while (out > records && moment_before(right->moment, out[-1].moment))
        out--;
    struct kept_record *left_end = mempcpy(spare, out, (size_t)(right - out) * sizeof *out);
    for (const struct kept_record *left = spare; left < left_end; out++)
        *out = right < records + count && moment_before(right->moment, left->moment) ? *right++
                                                                                     : *left++;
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
    part_apply_descriptions(recording, all);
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

    if (recording->ordered_by_time) {
        struct kept_record *spare = xreallocarray(NULL, all->sideband.count / 2, sizeof *spare);
        sort_kept(all->sideband.items, all->sideband.count, spare);
        free(spare);
    } else {
        vec_each (kept, &all->sideband)
            kept->moment.time = 0;
    }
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
