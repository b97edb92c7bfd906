/* Source lines and inlined calls from Go's table, for a program that was linked without DWARF.
 * Threads may share it. */
#pragma once

#include "base/intern.h"
#include "symbols/elf/go_table.h"

#include <pthread.h>

struct go_source {
    struct go_table table;
    const struct go_inlining
        *inlining;          /* NULL if the table has no inlined calls that we can read */
    uint64_t function_data; /* from Go 1.18, data are placed from here */
    pthread_mutex_t lock;   /* of the following */
    struct intern_table origins;
};

/* NULL if BINARY has no such table. */
struct go_source *go_source_create(const struct elf_file *binary);
void go_source_destroy(struct go_source *source);

struct source_line go_source_line(const struct go_source *source, uint64_t address);
size_t go_source_inlines(struct go_source *source, uint64_t address,
                         struct inline_frame frames[MAX_INLINE_DEPTH]);
/* Of an inlined function: the table tells only its file. */
struct definition go_source_definition(struct go_source *source, uint32_t origin);
