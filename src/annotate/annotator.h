/* What is worth keeping from one listing to the next: notes on binaries and source files. One
 * thread at a time may ask; the answers never change and last as long as the annotator. Zeroed is
 * empty. */
#pragma once

#include "annotate/elf_notes.h"
#include "base/string_pool.h"
#include "symbols/dwarf/source_file.h"

struct annotator {
    struct intern_table objects;
    VEC(struct elf_notes *) notes;
    struct string_pool paths;
    VEC(struct source_file *) files;
};

const struct elf_notes *annotator_notes(struct annotator *annotator, struct object *object);
const struct source_file *annotator_source(struct annotator *annotator, const char *path);
void annotator_deinit(struct annotator *annotator);
