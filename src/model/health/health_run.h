/* What went wrong while a recording was made, as its side folder and its records tell. */
#pragma once

#include "model/health/health.h"

void health_add_runs(struct health *health, struct input *const *inputs, size_t count);
