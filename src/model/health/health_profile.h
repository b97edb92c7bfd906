/* The health of a loaded profile. */
#pragma once

#include "model/health/health.h"

/* It includes the troubles of the inputs' sample sources. */
struct health *health_of_profile(const struct profile *profile);
/* One more finding, which never warns and takes longer: callers that frame pointers skip. */
void health_add_skipped_callers(struct health *health, const struct profile *profile);
