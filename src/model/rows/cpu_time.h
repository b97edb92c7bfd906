/* How long the selected samples kept CPUs busy, and in how much time. */
#pragma once

#include "model/filter/selection.h"

/* In nanoseconds. Each is 0 where the recording cannot tell it. */
struct cpu_time {
    uint64_t busy;    /* without the idle task's */
    uint64_t elapsed; /* from the first sample to the last, within the time filters */
    double cpus;      /* busy on average */
    size_t threads;   /* only for a derived event */
    bool is_estimate; /* from how often cycles were sampled */
};

struct cpu_time cpu_time_of(const struct selection *selection, struct series series);
