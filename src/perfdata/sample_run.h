/* Most of a recording is runs of one thread's samples, which hold no more than an address, a time
 * and a callchain. These are parsed many at a time, into what they differ in. */
#pragma once

#include "base/cursor.h"
#include "perfdata/sample.h"

enum { LONGEST_SAMPLE_RUN = 64 };

/* As in struct sample. Its time is not 0, and its period is below 2^32. */
struct run_sample {
    uint64_t ip, time, period, locator;
    const uint64_t *callchain;
    int32_t cpu;
    uint16_t callchain_count;
    uint8_t cpumode;
};

struct sample_run {
    size_t count;
    uint64_t earliest, latest, period_sum;
    struct run_sample samples[LONGEST_SAMPLE_RUN];
};

/* Takes up to MOST records from CHUNK, which starts at LOCATOR, while they are samples of the event
 * and thread of LIKE. It may take none. */
void sample_run_parse(const struct recording *recording, const struct sample *like,
                      struct cursor *chunk, uint64_t locator, size_t most, struct sample_run *run);
/* Turns LIKE into one of its run, but for its `misc` and the ids and data address. */
void sample_become(const struct recording *recording, struct sample *like,
                   const struct run_sample *sample);
