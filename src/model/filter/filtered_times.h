/* The stretch of time that the time filters leave. */
#pragma once

#include "model/filter/filters.h"
#include "model/profile/profile.h"

/* From the start of the first range that FILTERS keep to the end of the last. */
struct time_range filtered_times(const struct filters *filters, const struct profile *profile);
