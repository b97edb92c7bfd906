/* The text of `report --stats`: how many records there are of each type and of each event. */
#pragma once

#include "base/text.h"
#include "perfdata/recording.h"

/* SKIP_EMPTY leaves out the events that have no records, as perf does by default. */
void print_stats(struct text *out, const struct recording *recording, bool skip_empty);
