/* Steps through the records of a stream, and says why it stopped. */
#pragma once

#include "perfdata/store.h"

enum walk_stop {
    WALK_ON,         /* it has not stopped, or only because it was asked to */
    WALK_END,        /* after the last record */
    WALK_CUT,        /* within a record */
    WALK_GARBAGE,    /* at bytes that are no record */
    WALK_COMPRESSED, /* at a compressed record */
    WALK_FAILED,     /* with an error */
};

struct walk {
    const struct stream *stream;
    uint32_t stream_index;
    bool swapped;
    uint64_t offset, end;
    enum walk_stop stop;
    const char *fault; /* of the compressed data, where that is the garbage */
    struct window window;
    struct error error;
};

static inline void walk_init(struct walk *walk, const struct recording *recording, uint32_t stream,
                             uint64_t offset)
{
    *walk = (struct walk){.stream = &recording->store->streams.items[stream],
                          .stream_index = stream,
                          .swapped = recording->swapped,
                          .offset = offset};
    walk->end = MIN(walk->stream->end, walk->stream->size);
}

static inline bool walk_halt(struct walk *walk, enum walk_stop why)
{
    walk->stop = why;
    return false;
}

/* The whole record at the walk's offset, which the caller advances. Offsets never go back. */
static inline bool walk_peek(struct walk *walk, struct record *record)
{
    uint64_t left = walk->end - walk->offset;
    if (left < RECORD_HEADER_SIZE)
        return walk_halt(walk, left ? WALK_CUT : WALK_END);
    size_t wanted = MIN(left, RECORD_MAX_SIZE);
    if (walk->offset + wanted > walk->window.end &&
        !window_show(&walk->window, walk->stream, walk->offset, wanted, &walk->error))
        return walk_halt(walk, WALK_FAILED);
    *record = record_at(walk->window.bytes + (walk->offset - walk->window.begin), walk->swapped,
                        locator_at(walk->stream_index, walk->offset));
    if (!record_is_plausible(record))
        return walk_halt(walk, WALK_GARBAGE);
    return record->size <= left || walk_halt(walk, WALK_CUT);
}

/* Sets *SIZE to that of the record's payload, if that is whole. */
static inline bool walk_payload(struct walk *walk, const struct record *record, uint64_t *size)
{
    *size = record_payload_size(record, walk->swapped);
    return *size <= walk->end - walk->offset - record->size || walk_halt(walk, WALK_CUT);
}
