/* One sample as a filter sees it, and how much of it is left. Most samples are points in time. One
 * that is an interval, such as a wait, can be cut. */
#pragma once

#include "model/profile/ids.h"
#include "model/profile/time_ranges.h"

struct full_sample;

/* Zeroed is ready; it serves for one sample after another. */
struct sample_facts {
    uint64_t time, period;
    int32_t pid, tid;
    sample_index index;             /* in the scope's profile; NO_ID in a stream */
    const struct full_sample *full; /* NULL in a profile, unless a row has NEEDS_RECORD */
    /* Private. */
    bool is_interval;
    VEC(struct time_range) parts, scratch;
};

/* Call once the fields are set. An interval starts at its time and lasts for its period. */
void sample_facts_begin(struct sample_facts *sample, bool is_interval);
/* Keeps what lies in RANGES, which ascend and do not overlap. False if nothing is left. */
bool sample_clip(struct sample_facts *sample, const struct time_range *ranges, size_t count);
uint64_t sample_kept_period(const struct sample_facts *sample);
void sample_facts_deinit(struct sample_facts *sample);
