/* The small values that the model's parts pass around. An id is an index into one profile's table,
 * or NO_ID. Ids differ from run to run, so no output may depend on their order. */
#pragma once

#include "base/intern.h"

typedef uint32_t frame_id;
typedef uint32_t function_id;
typedef uint32_t stack_id;
typedef uint32_t context_id;
typedef uint32_t bucket_id;
typedef uint32_t sample_index;

struct cost {
    uint64_t period, samples;
};

static inline void cost_add(struct cost *sum, struct cost more)
{
    sum->period += more.period;
    sum->samples += more.samples;
}

static inline struct cost cost_minus(struct cost whole, struct cost part)
{
    return (struct cost){whole.period - part.period, whole.samples - part.samples};
}

/* One column of numbers: an event, in some inputs or in all (NO_ID). A group's members are series
 * side by side, and so are the two recordings of a diff. */
struct series {
    uint32_t event, input;
    uint32_t more_inputs; /* that follow it, as the runs of one side do */
};

static inline bool series_has_input(struct series series, size_t input)
{
    return series.input == NO_ID || input - series.input <= series.more_inputs;
}
