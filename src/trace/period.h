/* Picks the instructions to sample on one queue: every so many, or one in each stretch of time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct period {
    uint64_t length; /* in instructions, or in ticks and then a power of two */
    bool in_ticks;
    uint64_t elapsed; /* instructions since the last sample */
    uint64_t stretch; /* the start of the last one that was sampled */
    bool running;     /* false after a pause in tracing, which earns no sample */
};

/* How many instructions to run, from TSC, so that the last is sampled. Between timestamps, an
 * instruction is taken to last one tick. */
static inline uint64_t period_instructions_left(struct period *period, uint64_t tsc)
{
    if (!period->in_ticks)
        return period->length - period->elapsed;
    tsc += !period->running;
    uint64_t stretch = tsc & ~(period->length - 1);
    if (stretch > period->stretch) {
        if (period->running)
            return 1;
        period->stretch = stretch;
        period->running = true;
    }
    return stretch < period->stretch ? period->length : period->length - (tsc - stretch);
}

static inline void period_restart(struct period *period, uint64_t tsc)
{
    uint64_t stretch = tsc & ~(period->length - 1);
    period->elapsed = 0;
    period->stretch = stretch > period->stretch ? stretch : period->stretch + period->length;
}
