/* The field `metric`: ratios of the counters that one sample of a group has read. */
#pragma once

#include "script/fields/sample_line.h"

/* Appends a line for each ratio that this member of the group completes. */
void append_metrics(const struct sample_line *line);
