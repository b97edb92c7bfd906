/* Turns costs into rates, so that stretches of time of different lengths can be compared. */
#pragma once

#include "model/profile/profile.h"

/* For a profile with samples, before its first query. Input N lasted LENGTHS[N] nanoseconds. */
void profile_make_rates(struct profile *profile, const uint64_t *lengths);

/* What makes a rate of a PERIOD that was measured in that input. */
static inline double rate_factor(const struct profile *profile, size_t input, uint32_t event)
{
    uint64_t unit = profile->events[event].rate_unit;
    return unit ? (double)unit / (double)profile->inputs[input]->rated_length : 1;
}
