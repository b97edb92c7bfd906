/* Which rows a table of the text report has, and in what order. */
#pragma once

#include "print/text/report_table.h"

void report_table_list_rows(struct report_table *table);
