/* One worker's share of the scan: what it notes of each record that it passes. */
#pragma once

#include "perfdata/walk.h"

/* Chunks break at fixed offsets, whatever the number of workers. */
enum { CHUNK_BITS = 19 };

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

/* Takes records until its walk stops or reaches `until`. */
void part_scan(struct recording *recording, struct job *job, struct part *part);
/* Takes one, and steps over its payload. False to stop before it. */
bool part_take(struct recording *recording, struct part *part, const struct record *record);
void part_apply_descriptions(struct recording *recording, struct part *part);
void part_deinit(struct part *part);
