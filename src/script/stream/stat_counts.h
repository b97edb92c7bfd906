/* The counts in a `perf stat record` file, gathered round by round. Zeroed is empty. */
#pragma once

#include "base/intern.h"
#include "perfdata/recording.h"

struct stat_count {
    const struct event *event;
    int32_t cpu, thread;              /* -1 for any */
    uint64_t value, enabled, running; /* since the round before */
    uint32_t thread_index, cpu_index;
};

struct stat_counts {
    VEC(struct stat_count) round;
    struct intern_table places;    /* of event, thread and CPU */
    VEC(struct stat_count) totals; /* as last recorded there */
    VEC(int32_t) cpus, threads;
    bool scaled; /* for the time that a counter was off the hardware */
};

/* Takes note of any record. After a STAT_ROUND, `round` holds its counts by event, thread and CPU,
 * for the caller to use and empty. */
void stat_counts_apply(struct stat_counts *counters, const struct recording *recording,
                       const struct sideband *record);
void stat_counts_deinit(struct stat_counts *counters);
