/* The steps of machine/steps.h for a profile's inputs, kept once they are found, and each sample's
 * parallelism. What these return lasts as long as the profile. */
#pragma once

#include "model/machine/steps.h"
#include "model/profile/profile.h"

step_list profile_steps(const struct profile *profile, const struct recording *recording,
                        struct steps_request request);
/* By sample; never 0. */
const uint16_t *profile_parallelism(const struct profile *profile);

static inline struct moment sample_moment(const struct profile *profile, sample_index sample)
{
    const struct input *input = profile->inputs[sample_context(profile, sample)->input];
    return (struct moment){input->recording->ordered_by_time ? profile->samples.time[sample] : 0,
                           profile->samples.locator[sample]};
}
