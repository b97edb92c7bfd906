/* perf writes the formats of its tracepoints, and its command line, only when it finishes a file.
 * Until then they can be had from this machine, if that perf runs here. */
#pragma once

#include "base/text.h"
#include "perfdata/recording.h"

/* Appends both to OUT as records of a pipe, if HEADER has tracepoints and a process that holds
 * performance events has the file FD open. Another kernel's formats would be wrong. */
void local_recorder_describe(int fd, const struct recording *header, struct text *out);
