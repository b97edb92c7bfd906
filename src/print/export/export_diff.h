/* A diff's rows for other programs, and for a pull request. */
#pragma once

#include "model/rows/diff.h"
#include "model/rows/plan.h"
#include "model/rows/row_set.h"

#include <stdio.h>

/* One event's comparison. The series of ROWS are those of diff_series. */
struct diff_export {
    const struct row_set *rows;
    const struct row_plan *plan;
    bool is_first; /* of the events */
    FILE *stream;
    struct job *job;
};

struct diff_format {
    const char *name, *suffix;
    void (*write)(const struct diff_export *request);
    bool holds_one_event;
    unsigned needs;
};

/* Ended by a NULL name. */
extern const struct diff_format diff_formats[];
