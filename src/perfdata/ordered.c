/* A chunk is opened when the order reaches its earliest sample. Its samples form runs that are in
 * order already, one for each time that a CPU's buffer was written, and a heap merges the runs of
 * all open chunks with the sideband. */
#include "perfdata/ordered.h"

#include "base/heap.h"
#include "perfdata/live.h"
#include "perfdata/reader.h"
#include "perfdata/store.h"

#include <unistd.h>

/* Chunks that overlap in time beyond this keep only their index, and are fetched by locator. */
enum { MAX_HELD_BYTES = 32 << 20 };

struct open_chunk {
    uint8_t *bytes; /* NULL if not held */
    size_t capacity;
    uint64_t locator;
    VEC(struct moment) samples; /* in file order */
    struct run *runs;
    size_t runs_left;
};

struct run {
    struct open_chunk *chunk;
    const struct moment *next, *end;
};

struct ordered_cursor {
    const struct recording *recording;
    struct live *live;
    struct moment from, until;
    size_t next_chunk, next_sideband;
    VEC(struct timed_thing) runs;
    VEC(struct open_chunk *) made, idle;
    size_t held_bytes;
    struct reader reader;
    struct record_scratch scratch;
};

static const struct moment never = {UINT64_MAX, UINT64_MAX};

struct ordered_cursor *ordered_create(const struct recording *recording)
{
    struct ordered_cursor *cursor = NEW(struct ordered_cursor, 1);
    cursor->recording = recording;
    cursor->until = never;
    reader_init(&cursor->reader, recording);
    return cursor;
}

void ordered_destroy(struct ordered_cursor *cursor)
{
    if (!cursor)
        return;
    live_destroy(cursor->live);
    vec_each (chunk, &cursor->made) {
        free((*chunk)->bytes);
        free((*chunk)->runs);
        vec_deinit(&(*chunk)->samples);
        free(*chunk);
    }
    vec_deinit(&cursor->made);
    vec_deinit(&cursor->idle);
    vec_deinit(&cursor->runs);
    reader_deinit(&cursor->reader);
    free(cursor);
}

void ordered_seek(struct ordered_cursor *cursor, struct moment from, struct moment until)
{
    cursor->from = from;
    cursor->until = until;
    cursor->next_chunk = chunk_order_find(&cursor->recording->store->chunk_order, 0, from);
    cursor->runs.count = cursor->idle.count = 0;
    vec_each (chunk, &cursor->made)
        vec_push(&cursor->idle, *chunk);
    size_t low = 0, high = cursor->recording->sideband_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (moment_before(recording_sideband_moment(cursor->recording, middle), from))
            low = middle + 1;
        else
            high = middle;
    }
    cursor->next_sideband = low;
}

/* An idle chunk with room for SIZE bytes, unless too many are held already. */
static struct open_chunk *take_idle_chunk(struct ordered_cursor *cursor, size_t size)
{
    struct open_chunk *chunk = cursor->idle.count
                                   ? cursor->idle.items[--cursor->idle.count]
                                   : *vec_push(&cursor->made, NEW(struct open_chunk, 1));
    if (size > chunk->capacity) {
        free(chunk->bytes);
        cursor->held_bytes -= chunk->capacity;
        chunk->capacity = cursor->held_bytes < MAX_HELD_BYTES ? size : 0;
        chunk->bytes = chunk->capacity ? xmalloc(size) : NULL;
        cursor->held_bytes += chunk->capacity;
    }
    return chunk;
}

static void index_samples(const struct ordered_cursor *cursor, struct open_chunk *chunk,
                          struct cursor in)
{
    const struct recording *recording = cursor->recording;
    struct record record;
    chunk->samples.count = 0;
    while (chunk_next_sample(&in, chunk->locator, &record)) {
        record_prefetch_ahead(&record);
        const struct event *event = sample_event(recording, &record);
        struct moment moment = {0, record.locator};
        if (event && recording->ordered_by_time)
            moment.time = sample_time(event, &record, in.swapped);
        if (!moment_before(moment, cursor->from) && moment_before(moment, cursor->until))
            vec_push(&chunk->samples, moment);
    }
}

static void push_runs(struct ordered_cursor *cursor, struct open_chunk *chunk)
{
    const struct moment *samples = chunk->samples.items;
    VEC(struct run) runs = {0};
    for (size_t i = 0; i < chunk->samples.count; i++) {
        if (!i || samples[i].time < samples[i - 1].time)
            vec_push(&runs, {chunk, &samples[i], NULL});
        vec_last(&runs)->end = &samples[i + 1];
    }
    vec_each (run, &runs)
        heap_push(&cursor->runs, is_earlier, {*run->next, run});
    free(chunk->runs);
    chunk->runs = runs.items;
    chunk->runs_left = runs.count;
    if (!runs.count)
        vec_push(&cursor->idle, chunk);
}

static bool open_next_chunk(struct ordered_cursor *cursor, struct error *error)
{
    const struct chunk_order *order = &cursor->recording->store->chunk_order;
    const struct chunk *source = order->chunks[cursor->next_chunk];
    cursor->next_chunk = chunk_order_find(order, cursor->next_chunk + 1, cursor->from);
    struct open_chunk *chunk = take_idle_chunk(cursor, source->size);
    uint8_t *bytes = chunk->bytes ? chunk->bytes : xmalloc(source->size);
    chunk->locator = source->locator;
    bool read = recording_read(cursor->recording, source->locator, bytes, source->size, error);
    if (read) {
        index_samples(cursor, chunk, cursor_over(bytes, source->size, cursor->recording->swapped));
        push_runs(cursor, chunk);
    }
    if (bytes != chunk->bytes)
        free(bytes);
    return read;
}

static bool take_sample_record(struct ordered_cursor *cursor, struct record *record,
                               struct error *error)
{
    struct run *run = cursor->runs.items->thing;
    struct open_chunk *chunk = run->chunk;
    uint64_t locator = run->next++->locator;
    if (run->next < run->end) {
        heap_replace_first(&cursor->runs, is_earlier, {*run->next, run});
    } else {
        heap_drop_first(&cursor->runs, is_earlier);
        if (!--chunk->runs_left)
            vec_push(&cursor->idle, chunk);
    }
    if (!chunk->bytes)
        return reader_fetch(&cursor->reader, locator, record, error);
    *record =
        record_at(chunk->bytes + (locator - chunk->locator), cursor->recording->swapped, locator);
    record_prefetch_ahead(record);
    return true;
}

enum ordered_step ordered_next(struct ordered_cursor *cursor, struct ordered_item *item,
                               struct error *error)
{
    if (cursor->live)
        return live_next(cursor->live, item, error);
    const struct recording *recording = cursor->recording;
    const struct chunk_order *order = &recording->store->chunk_order;
    for (;;) {
        struct moment sample = cursor->runs.count ? cursor->runs.items->moment : never;
        struct moment sideband = cursor->next_sideband < recording->sideband_count
                                     ? recording->store->sideband[cursor->next_sideband].moment
                                     : never;
        struct moment first = moment_before(sideband, sample) ? sideband : sample;
        first = moment_before(first, cursor->until) ? first : cursor->until;

        if (cursor->next_chunk < order->count &&
            moment_before(chunk_start(order->chunks[cursor->next_chunk]), first)) {
            if (!open_next_chunk(cursor, error))
                return ORDERED_FAILED;
        } else if (!moment_before(first, cursor->until)) {
            return ORDERED_END;
        } else if (moment_before(sideband, sample)) {
            recording_sideband(recording, cursor->next_sideband++, &item->sideband);
            item->record = item->sideband.record;
            return ORDERED_SIDEBAND;
        } else if (!take_sample_record(cursor, &item->record, error)) {
            return ORDERED_FAILED;
        } else if (sample_parse(recording, &item->record, &cursor->scratch, &item->sample)) {
            return ORDERED_SAMPLE;
        } else {
            cursor->reader.malformed += sample_event(recording, &item->record) != NULL;
        }
    }
}

uint64_t ordered_malformed(const struct ordered_cursor *cursor)
{
    return cursor->reader.malformed;
}

bool ordered_can_stream(const char *path)
{
    struct stat status;
    if (strcmp(path, "-"))
        return !stat(path, &status) && S_ISFIFO(status.st_mode);
    return !fstat(STDIN_FILENO, &status) && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

struct ordered_cursor *ordered_create_live(const char *path, struct recording **recording,
                                           struct error *error)
{
    struct live *live = NULL;
    *recording = recording_create(path);
    bool sound = live_create(*recording, &live, error);
    if (!live) {
        recording_close(*recording);
        *recording = sound ? recording_open(path, NULL, NULL, error) : NULL;
    }
    if (!*recording)
        return NULL;
    struct ordered_cursor *cursor = ordered_create(*recording);
    cursor->live = live;
    return cursor;
}
