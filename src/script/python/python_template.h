/* A Python script to start from, and the names that handlers have in it. */
#pragma once

#include "script/tracepoints/tracepoints.h"

/* Appends a script to start from, with a handler for each of the recording's tracepoints. */
void python_template(const struct recording *recording, const struct tracepoints *tracepoints,
                     struct text *out);
/* Appends the name of the tracepoint's handler. */
void python_handler_name(const struct tracepoint *tracepoint, struct text *out);
/* Makes a Python name of what was appended since START. */
void python_identifier(struct text *text, size_t start);
