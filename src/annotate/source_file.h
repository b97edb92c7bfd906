/* Source files as lines of text. The paths come from debug information, and so are not trusted. */
#pragma once

#include "annotate/options.h"
#include "base/error.h"
#include "base/text.h"
#include "base/vec.h"
#include "symbols/object.h"

#include <time.h>

enum { MAX_SOURCE_SIZE = 64 << 20 };

struct source_file {
    char *text;    /* NULL if it could not be read */
    char *trouble; /* and then why */
    VEC(uint32_t) line_starts;
    time_t modified;
};

/* Where to read the file that OBJECT's debug information calls PATH. The caller frees it. */
char *source_locate(struct object *object, const char *path,
                    const struct annotate_options *options);

void source_file_init(struct source_file *file, const char *path);
void source_file_deinit(struct source_file *file);

/* Appends line NUMBER, escaped and with tabs expanded; nothing if there is no such line. */
void source_append_line(const struct source_file *file, uint32_t number, bool indented,
                        struct text *out);
