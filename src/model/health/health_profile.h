/* The health of a loaded profile. */
#pragma once

#include "model/health/health.h"

/* It includes the troubles of the inputs' sample sources. */
struct health *health_of_profile(const struct profile *profile);
