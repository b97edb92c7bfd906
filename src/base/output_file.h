/* Writing a file that is whole or absent: it gets its name only once all of it is on disk. It never
 * takes the place of a file that this run has read. */
#pragma once

#include "base/error.h"

#include <stdio.h>

enum output_naming {
    OUTPUT_REPLACE,   /* as for `-o FILE`; a device, a FIFO or /dev/stdout is appended to */
    OUTPUT_NEXT_FREE, /* never overwrite: NAME.ext, NAME.1.ext, NAME.2.ext... */
};

struct output_file {
    FILE *stream;
    char *path; /* after a commit, the name that the file got */
    enum output_naming naming;
    bool in_place;
    char *draft_path; /* NULL while the draft has no name */
};

bool output_file_init(struct output_file *file, const char *path, enum output_naming naming,
                      struct error *error);
/* Reports any earlier failed write too. */
bool output_file_commit(struct output_file *file, struct error *error);
/* Discards what was not committed. */
void output_file_deinit(struct output_file *file);

/* NAME as one harmless path component of bounded length, for the caller to free. */
char *safe_file_name(const char *name);
