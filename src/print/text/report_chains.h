/* The callchains under a row, in the forms of -g. A run of frames that no chain leaves or ends in
 * is one piece with one number. Stacks can be very deep, so nothing here recurses. */
#pragma once

#include "print/text/report_table.h"

void report_chains(const struct report_table *table, const struct hist_entry *row,
                   struct text *out);
