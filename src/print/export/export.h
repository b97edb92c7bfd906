/* A selection in other tools' formats. Names are escaped as on screen, and then again as the format
 * asks, so that they stay text. The output does not depend on ids or on the number of workers. */
#pragma once

#include "model/rows/plan.h"

#include <stdio.h>

struct export_request {
    const struct selection *selection;
    /* Stack formats take the first of these; tables take them all. */
    const struct series *series;
    size_t series_count;
    bool samples; /* a table of samples, and not of rows */
    const struct row_plan *plan;
    struct job *job;
};

struct stack_export;
struct table_syntax;

/* A format writes either stacks or a table. */
struct export_format {
    const char *name, *suffix;
    void (*write_stacks)(const struct stack_export *stacks, FILE *stream);
    const struct table_syntax *table;
    bool is_binary;
};

/* Ended by a NULL name. */
extern const struct export_format export_formats[];

/* A failed write is left in the stream's error flag. */
void export_write(const struct export_format *format, const struct export_request *request,
                  FILE *stream);
