/* Samples that read counters (PERF_SAMPLE_READ) hold running totals; their periods are the changes.
 * Zeroed is empty. */
#pragma once

#include "base/intern.h"
#include "perfdata/recording.h"

/* One counter's total in one sample. */
struct counter_reading {
    uint64_t id, value;
    int32_t tid; /* -1 unless each thread counts for itself */
};

struct counters {
    struct intern_table keys;
    VEC(uint64_t) totals;
    bool starts_midway; /* a first reading also counts what came before the recording */
};

static inline bool sample_reads_counters(const struct sample *sample)
{
    return sample->read.count && sample->read.format & READ_ID;
}

/* Gives the sample's INDEXth reading and returns its event, or NULL if that is unknown. */
const struct event *sample_counter(const struct recording *recording, const struct sample *sample,
                                   uint32_t index, struct counter_reading *reading);
/* The change since that counter's last reading. Readings must come in moment order. */
uint64_t counters_advance(struct counters *counters, struct counter_reading reading);
void counters_deinit(struct counters *counters);
