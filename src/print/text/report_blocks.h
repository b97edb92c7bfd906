/* The table of --total-cycles: a row's period is its block's cycles, its samples the runs. */
#pragma once

#include "print/text/report_table.h"

/* The whole table of --total-cycles. */
void report_blocks(const struct report_table *table, struct text *out);
