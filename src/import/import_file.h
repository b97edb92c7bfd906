/* The bytes of a file or a pipe that may hold another tool's profile, unpacked. Looking at a pipe
 * takes nothing from whoever opens it next. */
#pragma once

#include "base/job.h"
#include "base/text.h"
#include "perfdata/stream.h"

struct import_file {
    const char *path, *name;
    struct stream stream;
    bool is_pipe, is_strangers;
};

/* Puts its first bytes into HEAD: none if it is perf.data, or cannot be read. */
void import_file_init(struct import_file *file, const char *path, struct text *head,
                      struct job *job);
void import_file_deinit(struct import_file *file);
/* It is to be imported: checks its owner unless FORCE is set, and reads a pipe to its end. */
bool import_file_keep(struct import_file *file, bool force, struct job *job, struct error *error);
/* Refuses more than LIMIT bytes. */
bool import_file_read(const struct import_file *file, size_t limit, struct text *out,
                      struct job *job, struct error *error);
