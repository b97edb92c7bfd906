/* `report --stdio`, in perf's layout. */
#pragma once

#include "model/rows/plan.h"

#include <stdio.h>

/* What only the text has to choose. */
struct report_style {
    bool quiet, keep_empty, colors;
    const char *separator, *widths; /* or NULL */
};

/* ONLY is the event whose table is wanted, or NO_ID for all. */
void print_report(FILE *out, const struct row_plan *plan, const struct report_style *style,
                  const struct selection *selection, uint32_t only, struct job *job);
