/* Appends to a scratch file. Filling the page cache takes longer than unpacking does, so where
 * there is a worker to spare, it writes one block while the next is made. */
#pragma once

#include "base/error.h"
#include "base/job.h"

struct scratch_writer;

/* NAME is what the file stands for. */
struct scratch_writer *scratch_writer_create(int fd, const char *name, const struct job *job);
/* A failure may be told by a later call. */
bool scratch_writer_append(struct scratch_writer *writer, const void *bytes, size_t size,
                           struct error *error);
/* Writes what is left, and frees the writer. */
bool scratch_writer_finish(struct scratch_writer *writer, struct error *error);
