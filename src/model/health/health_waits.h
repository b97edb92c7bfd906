/* What is missing from the threads' states. */
#pragma once

#include "model/health/health.h"

void health_add_waits(struct health *health, const struct profile *profile);
