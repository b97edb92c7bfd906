/* The table of `sched latency`: how long each thread waited for a CPU once it was ready. */
#pragma once

#include "model/filter/matcher.h"
#include "model/waiting/waits.h"

#include <stdio.h>

enum latency_key { BY_AVERAGE, BY_MAXIMUM, BY_SWITCHES, BY_RUNTIME, BY_PID, LATENCY_KEYS };

/* NULL-ended. */
extern const char *const latency_key_names[];

struct latency_style {
    bool by_thread;             /* otherwise threads of one name share a row */
    uint8_t keys[LATENCY_KEYS]; /* these decide the order before the others do */
    unsigned key_count;
};

/* The matcher chooses threads and CPUs. */
void print_latency(FILE *out, const struct profile *profile, const struct matcher *matcher,
                   const struct latency_style *style);
