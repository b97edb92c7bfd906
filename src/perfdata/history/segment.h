/* A stretch of a history, in two scratch files: its records, and the stack dumps that were taken
 * out of them. A sample holds a ticket in its dump's place, so that reading it again is cheap. One
 * thread adds to a segment; any may read what was flushed. */
#pragma once

#include "base/stable_array.h"
#include "base/text.h"
#include "perfdata/history/dump.h"
#include "perfdata/store.h"

#include <pthread.h>

struct dump {
    struct segment *segment;
    uint64_t offset, time;
    uint32_t size, requested;
    _Atomic(const struct dump_memo *) memo;
};

struct segment_file {
    int fd;        /* -1 until it is needed */
    uint64_t size; /* without what is pending */
    struct text pending;
};

struct segment {
    atomic_uint holders;
    uint32_t serial; /* tickets name it by this */
    struct segment_file records, stacks;
    struct stable_array dumps;

    pthread_mutex_t memo_lock;
    struct arena memo_arena;
    struct intern_table memo_hashes;
    VEC(const struct dump_memo *) memos; /* by hash */
    _Atomic uint64_t memo_bytes;
};

struct ticket {
    uint32_t segment, dump;
};

struct segment *segment_create(void);
struct segment *segment_hold(struct segment *segment);
/* Takes NULL. */
void segment_release(struct segment *segment);
/* The bytes that it takes, on disk and in memory. */
uint64_t segment_weight(const struct segment *segment);

/* SAMPLE is what RECORD holds, or NULL. */
void segment_add(struct segment *segment, const struct record *record, const struct sample *sample,
                 bool swapped);
bool segment_flush(struct segment *segment, const char *name, struct error *error);
/* What was worked out from dumps of TIME and later is to be worked out again. */
void segment_forget_memos(struct segment *segment, uint64_t time);
/* A segment in memory of only that dump, for a sample that outlasts its own. */
struct segment *segment_of_dump(const struct dump *dump);

/* False if SAMPLE, as it was parsed from a segment's records, has none. */
bool sample_ticket(const struct sample *sample, struct ticket *ticket);
/* NULL if there is no such dump. */
struct dump *segment_dump(const struct segment *segment, uint32_t index);
bool dump_read(const struct dump *dump, void *bytes);
/* Appends RECORD, which holds SAMPLE, with ROOM bytes for a stack in place of those that it has.
 * Returns those, for the caller to fill; FILLED of them count. */
uint8_t *append_with_stack(struct text *out, const struct record *record,
                           const struct sample *sample, uint32_t room, uint32_t filled,
                           bool swapped);

static inline void store_u64(void *bytes, uint64_t value, bool swapped)
{
    memcpy(bytes, &(uint64_t){swapped ? __builtin_bswap64(value) : value}, sizeof value);
}

static inline void append_u64(struct text *out, uint64_t value, bool swapped)
{
    store_u64(text_extend(out, sizeof value), value, swapped);
}

/* Of the record at BYTES. */
static inline void store_record_size(void *bytes, size_t size, bool swapped)
{
    uint16_t field = swapped ? __builtin_bswap16((uint16_t)size) : (uint16_t)size;
    memcpy((char *)bytes + RECORD_HEADER_SIZE - sizeof field, &field, sizeof field);
}
