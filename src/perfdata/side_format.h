/* The file `run` of a side folder: the magic, a version, and then notes. A note is its kind, its
 * size and its fields. Numbers are little-endian, and of 32 bits unless said. Readers pass over
 * kinds and trailing fields that they do not know, so adding those needs no new version. */
#pragma once

#include "perfdata/recording.h"

#define SIDE_SUFFIX ".side"
#define SIDE_RUN_FILE "run"
#define SIDE_MAGIC "perfdrill side\n"

enum { SIDE_VERSION = 1, SIDE_MAX_SIZE = 512 << 20 };

enum side_note {
    /* Always the first. 64 bits each: the identity's two; what to add to all times of the notes. */
    SIDE_RECORDING = 1,
    SIDE_OUTCOME,  /* 64 bits each: start, end. Then exit status, signal, lacks */
    SIDE_SPAN,     /* a string */
    SIDE_COMMAND,  /* pid, time (64), size, the words */
    SIDE_SNAPSHOT, /* pid, tid, time (64), state, system call, ABI, mask (64), registers (64 each),
                      requested size, size, the stack */
    SIDE_RUNTIME_SETTINGS, /* no fields: the command's environment was added to */
};

/* Tells one run of perf from any other, and survives copying and `perf inject`. */
struct side_identity {
    uint64_t event_id; /* the kernel gives none twice in a boot */
    uint64_t stamp;    /* the time of day if the header has it, or else the size of the records */
};

static inline struct side_identity side_identity_of(const struct recording *recording)
{
    const struct event *event = recording->events.count ? recording->events.items[0] : NULL;
    return (struct side_identity){event && event->id_count ? event->ids[0] : 0,
                                  recording->features.clock.wall_ns ?: recording->data_size};
}
