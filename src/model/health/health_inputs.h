/* Problems of whole recordings: damage, and samples that were never written. */
#pragma once

#include "model/health/health.h"

void health_add_inputs(struct health *health, struct input *const *inputs, size_t count);
