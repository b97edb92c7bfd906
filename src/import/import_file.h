/* The bytes of a file or a pipe that may hold another tool's profile, unpacked. Looking at a pipe
 * takes nothing from whoever opens it next. */
#pragma once

#include "base/job.h"
#include "base/text.h"
#include "perfdata/stream.h"

struct import_file {
    const char *path, *name;
    struct stream stream;
    bool is_pipe;
    bool is_strangers; /* it belongs neither to the user nor to root */
};

/* Puts its first bytes into HEAD: none if it is perf.data, or cannot be read. */
void import_file_init(struct import_file *file, const char *path, struct text *head,
                      struct job *job);
void import_file_deinit(struct import_file *file);
/* Refuses more than LIMIT bytes. */
bool import_file_read(struct import_file *file, size_t limit, struct text *out, struct job *job,
                      struct error *error);
