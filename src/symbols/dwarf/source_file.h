/* Source files as lines of text, with any line ending and with or without a BOM. The paths come
 * from debug information, and so are not trusted. */
#pragma once

#include "base/vec.h"

#include <stdint.h>
#include <time.h>

enum { MAX_SOURCE_SIZE = 64 << 20 };

struct source_file {
    char *text;    /* NULL if it could not be read */
    char *trouble; /* and then why */
    VEC(uint32_t) line_starts;
    time_t modified;
};

void source_file_init(struct source_file *file, const char *path);
void source_file_deinit(struct source_file *file);

/* Line NUMBER, counted from 1: terminated, without its line end, not escaped. NULL if none. */
const char *source_file_line(const struct source_file *file, uint32_t number);
