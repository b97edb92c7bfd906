/* The samples of one event. A recording can have thousands of events, each with its own table, and
 * none of those should pass over the others' samples. Private to the model. */
#pragma once

#include "model/profile/profile.h"

/* In index order, and for one kind of core's event with those of the others;
 * it lasts as long as the profile. */
struct event_samples {
    const sample_index *indexes; /* NULL where they are all samples */
    size_t count;
};

struct event_samples event_samples_of(struct profile *profile, uint32_t event);

static inline sample_index event_sample_at(struct event_samples samples, size_t position)
{
    return samples.indexes ? samples.indexes[position] : (sample_index)position;
}
