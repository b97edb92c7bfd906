/* Lines of source files, with a few files kept in memory. Zeroed is empty. */
#pragma once

#include "base/vec.h"
#include "symbols/object.h"

enum { KEPT_SOURCE_FILES = 32 };

struct source_texts {
    struct source_text {
        const char *path; /* as its object gives it */
        char *bytes;      /* NULL if it cannot be read */
        VEC(uint32_t) line_starts;
    } files[KEPT_SOURCE_FILES];
    unsigned oldest;
};

/* The line without its end, valid until the next call; or NULL. Not escaped. */
const char *source_texts_line(struct source_texts *texts, struct object *object,
                              struct source_line line);
void source_texts_deinit(struct source_texts *texts);
