/* Reading single fields of a tracepoint sample. */
#pragma once

#include "script/tracepoints/tracepoints.h"

/* Among the event's own fields and then the common ones; or NULL. */
const struct trace_field *tracepoint_field(const struct tracepoint *tracepoint, const char *name);
/* What lies outside the sample reads as zero or empty. */
struct trace_value trace_field_read(const struct trace_field *field,
                                    const struct full_sample *full);
/* Appends the field's value, not escaped. */
void trace_field_print(const struct trace_field *field, const struct full_sample *full,
                       struct text *out);
/* Appends NAME=VALUE for each of the event's own fields, not escaped. */
void tracepoint_print_fields(const struct tracepoint *tracepoint, const struct full_sample *full,
                             struct text *out);
