/* Lines of source files, each of which is read once. Zeroed is empty. */
#pragma once

#include "base/intern.h"
#include "symbols/dwarf/source_file.h"
#include "symbols/objects/object.h"

struct source_texts {
    struct intern_table paths; /* the pointers that objects give */
    VEC(struct source_file) files;
    size_t size; /* of all their memory */
};

/* The line without its end, or NULL. Not escaped. */
const char *source_texts_line(struct source_texts *texts, struct object *object,
                              struct source_line line);
void source_texts_deinit(struct source_texts *texts);
