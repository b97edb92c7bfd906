/* The inside of a recording, and the steps that fill it. Only this folder includes it. */
#pragma once

#include "base/arena.h"
#include "base/cache_lines.h"
#include "base/intern.h"
#include "perfdata/chunk_order.h"
#include "perfdata/recording.h"
#include "perfdata/stream.h"

enum { MAX_EVENTS = 65535, MAX_DATA_FILES = 16384 };
enum { SIMPLEPERF_TRACING_DATA = 32777 };

/* `perf record --off-cpu` dates its totals from here on, so that they come last. */
#define OFF_CPU_TOTALS_TIME (UINT64_MAX << 32)

/* The fields of one word each that a sample begins with. */
enum {
    SAMPLE_HEAD_FIELDS = SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDR |
                         SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU | SAMPLE_PERIOD
};

struct kept_record {
    struct moment moment;
    const uint8_t *bytes; /* from sideband_keep */
};

/* What the compressed records of all of a recording's files came to. */
struct inflation {
    uint64_t bytes_in, bytes_out, records_out;
};

struct recording_store {
    struct arena arena;
    VEC(struct arena) scan_arenas;
    /* Each file is followed by the expansion of its compressed records. */
    VEC(struct stream) streams;
    struct kept_record *sideband;
    struct chunk_order chunk_order;
    struct intern_table ids;
    VEC(struct event *) id_owners;
    /* Where the id lies in a sample, and how far from the end in other records; 0 if nowhere. */
    uint8_t id_offset, id_end_offset;
    uint64_t malformed_records;
    struct inflation inflation;
    struct cut *cut; /* whose tickets its samples hold, or NULL: see history/segment.h */
    bool leaves_switches;
    bool unfinished;     /* the header does not say where the records end */
    bool has_data_files; /* it belongs to a directory, as `perf record --threads` makes */
};

struct recording *recording_create(const char *path);
/* Room for a file's stream and for its expansion. */
struct stream *recording_add_stream(struct recording *recording);
/* The stream that has SIZE bytes at LOCATOR. */
const struct stream *recording_stream(const struct recording *recording, uint64_t locator,
                                      uint64_t size, struct error *error);
void recording_note_damage(struct recording *recording, enum damage_kind kind, uint64_t offset,
                           uint64_t bytes_lost, const char *format, ...)
    __attribute__((format(printf, 5, 6)));
/* Adds a record to the counts of its event, and to the sums of what was lost. */
void recording_count_sideband(struct recording *recording, const struct sideband *sideband);
/* Notes the single records and features that were skipped, if any. */
void recording_note_skipped(struct recording *recording);

enum { MAGIC_SIZE = 8, PIPE_HEADER_SIZE = 16, SMALLEST_ATTR = 64 };

/* Whether a recording can begin with these bytes. */
bool header_has_magic(const void *bytes, size_t size);
/* Tells byte order and format from a file's first bytes. */
bool header_identify(struct recording *recording, const uint8_t *bytes, size_t size,
                     struct error *error);
/* Reads events and features, and sets where the stream's records lie. */
bool header_read(struct recording *recording, struct stream *stream, struct error *error);

/* Adds the event that ATTR, of SIZE bytes, describes; IDS is read to its end. */
bool events_add(struct recording *recording, const void *attr, size_t size, struct cursor *ids,
                struct error *error);
/* Takes in an ATTR record. */
bool events_add_record(struct recording *recording, const struct record *record,
                       struct error *error);
/* Names the events that the file left nameless. */
void events_name(struct recording *recording);
void event_name_from_attr(struct recording *recording, struct event *event);

/* BYTES must last as long as the recording. */
void features_add(struct recording *recording, uint64_t feature, const uint8_t *bytes, size_t size);
void features_deinit(struct features *features);
/* Takes in a lasting record of ROLE_DESCRIPTION, with its payload after it. */
void features_add_record(struct recording *recording, const struct record *record,
                         size_t payload_size);
void features_parse_bpf(struct recording *recording, struct cursor *in);

/* A lasting, aligned copy of the record, in the form that sideband_parse needs. NULL if the bytes
 * changed meanwhile. */
const uint8_t *sideband_keep(const struct recording *recording, const struct record *record,
                             struct arena *arena);
/* False if the record is malformed. */
bool sideband_parse(const struct recording *recording, const uint8_t *kept, uint64_t locator,
                    struct sideband *sideband);

/* Writes the CPUs of a list or a mask to CPUS, unless that is NULL, and returns how many. They take
 * at most CPU_MAP_EXPANSION times the room of the map. */
enum { CPU_MAP_EXPANSION = 16 };
uint32_t cpu_map_expand(struct cursor map, uint16_t *cpus);
/* The CPUs of any map, given what cpu_map_expand made of it. */
const uint16_t *cpu_map_read(struct cursor map, const uint16_t *expanded, uint32_t *count);

/* Finds the chunks and sideband of every stream, reading about LIMIT bytes unless that is 0. */
bool scan_records(struct recording *recording, uint64_t limit, struct job *job,
                  struct error *error);

static inline uint64_t load_u64(const uint8_t *bytes, bool swapped)
{
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return swapped ? __builtin_bswap64(value) : value;
}

/* BYTES must hold a header. */
static inline struct record record_at(const uint8_t *bytes, bool swapped, uint64_t locator)
{
    struct cursor cursor = {bytes, bytes, bytes + RECORD_HEADER_SIZE, swapped, false};
    struct record record = {.type = cursor_u32(&cursor), .bytes = bytes, .locator = locator};
    record.misc = cursor_u16(&cursor);
    record.size = cursor_u16(&cursor);
    return record;
}

/* False where the bytes cannot be a record of any perf, present or future. */
static inline bool record_is_plausible(const struct record *record)
{
    return record->size >= RECORD_HEADER_SIZE && record->type && record->type <= UINT16_MAX;
}

/* The chain of sizes hides the next records' addresses from the CPU. Small records are fetched
 * whole; of large ones, which are mostly alike, only the head. */
static inline void record_prefetch_ahead(const struct record *record)
{
    enum { MOST_LINES = 6, DISTANCE = 2048 };
    if (record->size > 2 * MOST_LINES * CACHE_LINE) {
        prefetch(record->bytes + (size_t)record->size * 4);
        return;
    }
    prefetch(record->bytes + DISTANCE);
    if (record->size > CACHE_LINE)
#pragma GCC unroll 8
        for (size_t line = 1; line < MOST_LINES; line++)
            prefetch(record->bytes + DISTANCE + line * CACHE_LINE);
}

static inline bool record_is_compressed(const struct record *record)
{
    return record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2;
}

static inline bool record_is_switch(const struct record *record)
{
    return record->type == RECORD_SWITCH || record->type == RECORD_SWITCH_CPU_WIDE;
}

static inline struct cursor record_body(const struct record *record, bool swapped)
{
    return (struct cursor){record->bytes, record->bytes + RECORD_HEADER_SIZE,
                           record->bytes + record->size, swapped, false};
}

/* The bytes that follow a record without counting in its size. */
static inline uint64_t record_payload_size(const struct record *record, bool swapped)
{
    struct cursor body = record_body(record, swapped);
    if (record->type == RECORD_AUXTRACE)
        return cursor_u64(&body);
    if (record->type != RECORD_TRACING_DATA)
        return 0;
    /* perf's record has at most a word of padding. simpleperf's holds the data. */
    uint32_t size = cursor_u32(&body);
    return cursor_left(&body) > sizeof(uint32_t) && size <= cursor_left(&body) ? 0 : size;
}

enum record_role { ROLE_SIDEBAND, ROLE_DESCRIPTION, ROLE_NONE };

/* What becomes of a record that is neither a sample nor an attr. */
static inline enum record_role record_role(uint32_t type)
{
    switch (type) {
    case RECORD_TRACING_DATA:
    case SIMPLEPERF_TRACING_DATA:
    case RECORD_BUILD_ID:
    case RECORD_EVENT_UPDATE:
    case RECORD_FEATURE:
        return ROLE_DESCRIPTION;
    case RECORD_ATTR:
    case RECORD_EVENT_TYPE:
    case RECORD_FINISHED_ROUND:
    case RECORD_FINISHED_INIT:
    case RECORD_COMPRESSED:
    case RECORD_COMPRESSED2:
        return ROLE_NONE;
    default:
        return record_type_name(type) ? ROLE_SIDEBAND : ROLE_NONE;
    }
}

/* The event of a sample record, or NULL. */
static inline const struct event *sample_event(const struct recording *recording,
                                               const struct record *record)
{
    size_t at = recording->store->id_offset;
    if (!at)
        return recording->events.count ? recording->events.items[0] : NULL;
    if (record->size < at + sizeof(uint64_t))
        return NULL;
    uint64_t id = load_u64(record->bytes + at, recording->swapped);
    return id ? recording_event_by_id(recording, id) : recording->events.items[0];
}

/* perf writes all ones where it has no time. */
static inline uint64_t time_or_zero(uint64_t time)
{
    return time == UINT64_MAX ? 0 : time;
}

static inline uint64_t sample_time(const struct event *event, const struct record *record,
                                   bool swapped)
{
    if (!event->time_offset || record->size < event->time_offset + sizeof(uint64_t))
        return 0;
    return time_or_zero(load_u64(record->bytes + event->time_offset, swapped));
}

static inline bool is_time_of_totals(const struct event *event, uint64_t time)
{
    return time >= OFF_CPU_TOTALS_TIME && event_is_bpf_output(event);
}

static inline bool event_is_timed(const struct event *event)
{
    return event_has(event, SAMPLE_TIME) && event_flag(event, ATTR_SAMPLE_ID_ALL);
}

/* Steps to the next of the whole records in CHUNK, which starts at LOCATOR. */
static inline bool chunk_next_record(struct cursor *chunk, uint64_t locator, struct record *record)
{
    if (cursor_left(chunk) < RECORD_HEADER_SIZE)
        return false;
    *record = record_at(chunk->at, chunk->swapped, locator + cursor_position(chunk));
    return record->size >= RECORD_HEADER_SIZE && cursor_bytes(chunk, record->size);
}

static inline bool chunk_next_sample(struct cursor *chunk, uint64_t locator, struct record *record)
{
    while (chunk_next_record(chunk, locator, record))
        if (record->type == RECORD_SAMPLE)
            return true;
    return false;
}
