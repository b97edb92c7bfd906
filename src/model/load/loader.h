/* Makes a profile of inputs: lets their recordings and their other sources of samples fill a
 * builder. */
#pragma once

#include "model/profile/profile.h"

/* Takes the inputs over, whether or not it succeeds. */
struct profile *profile_load(struct input **inputs, size_t count,
                             const struct profile_options *options, struct job *job,
                             struct error *error);
