/* Makes a profile: decodes the inputs' samples in parallel, fixes up what needs order, and merges
 * the result. */
#pragma once

#include "model/profile/profile.h"

/* Takes the inputs over, whether or not it succeeds. */
struct profile *profile_load(struct input **inputs, size_t count,
                             const struct profile_options *options, struct job *job,
                             struct error *error);
