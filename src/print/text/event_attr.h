/* An event's attributes as perf lists them: "type = 1 (PERF_TYPE_SOFTWARE), size = 128, ...". */
#pragma once

#include "base/text.h"
#include "perfdata/recording.h"

/* Appends ", NAME", IS and the value for each attribute that is set. Names from the recording are
 * raw. */
void print_event_attr(struct text *out, const struct recording *recording,
                      const struct event *event, const char *is);
