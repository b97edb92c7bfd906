/* A recording that is still being written, read as if it were a pipe. */
#pragma once

#include "base/text.h"

#include <stdbool.h>
#include <sys/types.h>

struct growing_file {
    int fd;
    uint64_t offset;
    bool is_pipe; /* by its format */
    bool is_finished;
};

/* False unless PATH is such a file, and can be followed. Appends to START what a pipe would have
 * begun with. */
bool growing_file_init(struct growing_file *file, const char *path, bool force, struct text *start);
/* As read does on a pipe that does not block. */
ssize_t growing_file_read(struct growing_file *file, void *bytes, size_t size);
/* Whether PATH still leads to it. */
bool growing_file_is_at(const struct growing_file *file, const char *path);
