#include "perfdata/reader.h"

#include "perfdata/history/cut.h"
#include "perfdata/scan_part.h"

enum {
    /* Records in time order alternate between the stretches that each CPU's buffer was written to,
     * so fetching keeps a block of each. */
    BLOCK_COUNT = 64,
};

struct block {
    uint64_t locator, last_use;
    size_t size, capacity;
    uint8_t *bytes;
};

struct reader_state {
    struct window window;
    struct cursor chunk;
    uint64_t chunk_locator;
    uint32_t samples_left;
    struct block blocks[BLOCK_COUNT];
    uint64_t fetches;
    struct record_scratch scratch;
};

void reader_init(struct reader *reader, const struct recording *recording)
{
    *reader = (struct reader){.recording = recording, .state = NEW(struct reader_state, 1)};
}

void reader_deinit(struct reader *reader)
{
    if (!reader->state)
        return;
    window_deinit(&reader->state->window);
    for (size_t i = 0; i < BLOCK_COUNT; i++)
        free(reader->state->blocks[i].bytes);
    free(reader->state);
    reader->state = NULL;
}

size_t reader_chunks_in_a_window(const struct recording *recording)
{
    return window_size_for(recording->size) >> CHUNK_BITS;
}

bool reader_open_chunk(struct reader *reader, size_t index, struct error *error)
{
    const struct recording *recording = reader->recording;
    const struct chunk *chunk = &recording->chunks.items[index];
    struct reader_state *state = reader->state;
    state->chunk = (struct cursor){0};
    const struct stream *stream = recording_stream(recording, chunk->locator, chunk->size, error);
    if (!stream || !stream_unchanged(stream, error))
        return false;
    const uint8_t *bytes =
        window_show(&state->window, stream, locator_offset(chunk->locator), chunk->size, error);
    if (!bytes)
        return false;
    state->chunk = cursor_over(bytes, chunk->size, recording->swapped);
    state->chunk_locator = chunk->locator;
    state->samples_left = chunk->sample_count;
    return true;
}

static void pass_on_switch(struct reader *reader, const struct record *record)
{
    /* A copy, since the file may change under the parser. */
    uint8_t *bytes = memcpy(reader->state->scratch.words, record->bytes, record->size);
    struct record copy = record_at(bytes, reader->recording->swapped, record->locator);
    struct sideband sideband;
    if (copy.type == record->type && copy.size == record->size &&
        sideband_parse(reader->recording, bytes, record->locator, &sideband))
        reader->take_switch(reader->context, &sideband);
}

/* The next record is most likely laid out as this one: its registers and the top of its stack come
 * first, and how much of that is valid comes last. */
static void prefetch_next_dump(const struct record *record, const struct sample *sample)
{
    enum { STACK_TOP = 1024 };
    const uint8_t *next = record->bytes + record->size;
    size_t head = record->size - MIN(sample->stack_requested, record->size);
    prefetch(next + record->size - sizeof(uint64_t));
    for (size_t at = 0; at < MIN(head + STACK_TOP, record->size); at += CACHE_LINE)
        prefetch(next + at);
}

bool reader_next_sample(struct reader *reader, struct sample *sample)
{
    struct reader_state *state = reader->state;
    struct record record;
    while (chunk_next_record(&state->chunk, state->chunk_locator, &record)) {
        if (record.type != RECORD_SAMPLE || !state->samples_left) {
            if (reader->take_switch && record_is_switch(&record))
                pass_on_switch(reader, &record);
            continue;
        }
        prefetch(state->chunk.at);
        record_prefetch_ahead(&record);
        if (sample_parse(reader->recording, &record, &state->scratch, sample)) {
            if (sample->stack_size)
                prefetch_next_dump(&record, sample);
            state->samples_left--;
            return true;
        }
        reader->malformed += sample_event(reader->recording, &record) != NULL;
    }
    return false;
}

bool reader_next_run(struct reader *reader, const struct sample *like, struct sample_run *run)
{
    struct reader_state *state = reader->state;
    sample_run_parse(reader->recording, like, &state->chunk, state->chunk_locator,
                     state->samples_left, run);
    state->samples_left -= (uint32_t)run->count;
    return run->count;
}

bool reader_chunk_holds(const struct reader *reader, const void *bytes)
{
    const struct cursor *chunk = &reader->state->chunk;
    return (uintptr_t)bytes - (uintptr_t)chunk->start < (size_t)(chunk->end - chunk->start);
}

static const uint8_t *fetch_bytes(struct reader *reader, uint64_t locator, size_t size,
                                  struct error *error)
{
    struct reader_state *state = reader->state;
    struct block *block = state->blocks, *oldest = block;
    for (; block < state->blocks + BLOCK_COUNT; block++) {
        if (locator >= block->locator && locator + size <= block->locator + block->size)
            break;
        /* A block that was read to its end is the best to reuse. */
        if (block->size && locator - block->locator <= block->size)
            block->last_use = 0;
        if (block->last_use < oldest->last_use)
            oldest = block;
    }
    if (block == state->blocks + BLOCK_COUNT) {
        const struct stream *stream = recording_stream(reader->recording, locator, size, error);
        if (!stream)
            return NULL;
        block = oldest;
        size_t wanted = stream_read_ahead(stream, locator_offset(locator), size);
        if (wanted > block->capacity)
            block->bytes = xreallocarray(block->bytes, block->capacity = wanted, 1);
        block->size = 0;
        if (!recording_read(reader->recording, locator, block->bytes, wanted, error))
            return NULL;
        block->locator = locator;
        block->size = wanted;
    }
    block->last_use = ++state->fetches;
    return block->bytes + (locator - block->locator);
}

static bool refuse_changed(const struct reader *reader, uint64_t locator, struct error *error)
{
    return stream_changed(&reader->recording->store->streams.items[locator_stream(locator)], error);
}

bool reader_fetch(struct reader *reader, uint64_t locator, struct record *record,
                  struct error *error)
{
    reader->state->chunk = (struct cursor){0};
    const uint8_t *header = fetch_bytes(reader, locator, RECORD_HEADER_SIZE, error);
    if (!header)
        return false;
    *record = record_at(header, reader->recording->swapped, locator);
    if (!record_is_plausible(record))
        return refuse_changed(reader, locator, error);
    record->bytes = fetch_bytes(reader, locator, record->size, error);
    return record->bytes;
}

bool reader_fetch_sample(struct reader *reader, uint64_t locator, struct sample *sample,
                         struct error *error)
{
    struct record record;
    if (!reader_fetch(reader, locator, &record, error))
        return false;
    if (record.type != RECORD_SAMPLE ||
        !sample_parse(reader->recording, &record, &reader->state->scratch, sample))
        return refuse_changed(reader, locator, error);
    if (sample->dump)
        cut_fetch_dump(&record, &reader->state->scratch, sample);
    return true;
}
