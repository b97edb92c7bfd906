/* The text of `report -T`: each thread's counts, which `perf record -s` saves as the thread ends.
 */
#pragma once

#include "perfdata/recording.h"

#include <stdio.h>

/* A column for each event, or with LINE_EACH a line for each count. */
void print_thread_counts(FILE *out, const struct recording *recording, bool line_each);
