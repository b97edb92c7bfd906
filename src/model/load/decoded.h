/* What the decoder's workers make of their parts, and how that is put together once they are done.
 */
#pragma once

#include "model/build/builder.h"
#include "model/load/interner.h"
#include "model/machine/counters.h"
#include "model/machine/likely_objects.h"
#include "model/waiting/notes.h"
#include "perfdata/reader.h"

/* A sample whose place in the columns is not known while decoding: a synthesised one, or one of
 * several counters that a record read. */
struct late_sample {
    struct moment moment;
    uint64_t time, period;
    struct counter_reading reading;
    bucket_id bucket;
    uint16_t cpu;
    bool is_reading;
};

/* What one task made of a chunk, or of a piece of a source. */
struct part {
    struct sample_source *source; /* NULL for a chunk */
    size_t index;                 /* of the chunk or piece */
    size_t first, count;          /* its rows in the columns */
    unsigned worker;
    VEC(struct late_sample) late;
    struct notes *notes; /* or NULL */
};

struct worker {
    struct interner interner;
    struct decoder *decoder;
    struct part *part;
    struct reader reader;
    uint64_t first_time, last_time;
    struct period_sum periods;
    uint32_t frames_checked;
    frame_id *merged_frames;
    bucket_id *merged_ids;
    VEC(bucket_id) chunk_buckets; /* for the notes, where there are no columns */
    struct error error;
    bool failed;
} __attribute__((aligned(128))); /* no cache line is shared between threads */

struct decoder {
    struct builder *builder;
    struct profile *profile;
    struct job *job;
    struct input_notes *notes; /* by input */
    VEC(struct part) parts;
    size_t first_part; /* of the input being decoded */
    size_t input;
    const uint16_t *all_events;   /* of all recordings, one after another */
    const uint16_t *events;       /* the profile's event for each of that input's */
    atomic_bool *symbols_claimed; /* for each of its objects */
    uint32_t object_count;
    struct likely_objects likely; /* the first tasks */
    atomic_bool failed;
    unsigned worker_count;
    struct worker *workers;
};

/* A faulty counter can give a negative change, which would outweigh all other samples. */
static inline bool is_negative(uint64_t period)
{
    return period > INT64_MAX;
}

/* For the input just decoded: a counter's period is the change since its previous reading. */
void decoded_settle_readings(struct decoder *decoder);
/* Merges all workers' tables, rows and notes into the builder's. Their frames are merged already.
 */
void decoded_merge(struct decoder *decoder);
