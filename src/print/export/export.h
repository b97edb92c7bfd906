/* A selection in other tools' formats. Names are escaped as on screen, and then again as the format
 * asks, so that they stay text. The output does not depend on ids or on the number of workers. */
#pragma once

#include "model/rows/plan.h"

#include <stdio.h>

struct export_request {
    const struct selection *selection;
    /* A format of one event takes the first of these. */
    const struct series *series;
    size_t series_count;
    bool samples;     /* a table of samples, and not of rows */
    bool lines;       /* frames are named with their source lines */
    bool fleet;       /* samples tell their host, build and time of day */
    const char *host; /* in place of the recorded one, unless NULL */
    const struct row_plan *plan;
    struct job *job;
};

struct stack_export;
struct table_syntax;

/* A format writes one event's stacks, or all events in a way of its own, or a table. */
struct export_format {
    const char *name, *suffix;
    void (*write_stacks)(const struct stack_export *stacks, FILE *stream);
    void (*write_events)(const struct export_request *request, FILE *stream);
    const struct table_syntax *table;
    unsigned needs; /* enum needs, besides stacks */
    bool is_binary;
};

/* Ended by a NULL name. */
extern const struct export_format export_formats[];

/* A sample's TIME in nanoseconds since 1970. False if its recording does not tell. */
bool export_time_of_day(const struct input *input, uint64_t time, uint64_t *time_of_day);

/* A failed write is left in the stream's error flag. */
void export_write(const struct export_format *format, const struct export_request *request,
                  FILE *stream);
