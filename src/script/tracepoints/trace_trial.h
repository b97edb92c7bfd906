/* Trying formats out where a crash does no harm. */
#pragma once

#include "script/tracepoints/trace_guard.h"

/* An empty handle for the machine that DATA came from. */
struct tep_handle *formats_handle(const struct tracing_data *data);
/* Tries the formats in a child process, and removes those that are malformed, or that crash or hang
 * the library. */
void formats_keep_sound(struct tracing_data *data);
/* Parses the format into the handle. NULL if it gives no event. */
struct tep_event *format_parse(struct tep_handle *handle, const struct format_file *file);
