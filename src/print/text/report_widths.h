/* perf sizes two kinds of column by something other than their labels, and so cuts a few labels
 * short. We do the same, so that the texts are equal, unless two labels would then look alike. */
#pragma once

#include "print/text/report_table.h"

/* The width of the key at INDEX, whose heading and labels need LABELS_WIDTH. */
int report_key_width(const struct report_table *table, size_t index, int labels_width);
