/* Samples that are not there: lost, throttled, or of no known event. */
#pragma once

#include "model/health/health.h"

void health_add_absences(struct health *health, struct input *const *inputs, size_t count);
