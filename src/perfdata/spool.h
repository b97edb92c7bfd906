/* A pipe can be read only once, so what comes out of it is kept in a packed copy for as long as
 * the program runs. Opening the same pipe again continues where the last reading stopped. */
#pragma once

#include "base/job.h"
#include "perfdata/stream.h"

/* Makes STREAM show the pipe at PATH ("-" for standard input): all of it, or once there are LIMIT
 * bytes (unless that is 0), what has come. *WHOLE says whether the pipe has ended. */
bool spool_open(struct stream *stream, const char *path, const char *name, uint64_t limit,
                bool *whole, struct job *job, struct error *error);
/* The same, but goes on reading what is no perf.data. */
bool spool_open_any(struct stream *stream, const char *path, const char *name, uint64_t limit,
                    struct job *job, struct error *error);
/* Hands over the open pipe at PATH and the bytes already taken from it, for spool_open. */
bool spool_adopt(const char *path, const char *name, int fd, const void *bytes, size_t size,
                 struct error *error);
