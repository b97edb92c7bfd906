/* A plugin as a filter for a whole profile. */
#pragma once

#include "script/dlfilter/dlfilter.h"

/* Runs the plugin once over a profile's samples, in time order. The result is a selection's
 * `sample_mask`, for the caller to free. The profile must hold its samples. */
uint8_t *dlfilter_mask(struct profile *profile, const struct filters *filters,
                       const struct dlfilter_request *request, struct job *job,
                       struct error *error);
