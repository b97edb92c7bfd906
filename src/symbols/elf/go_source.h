/* Source lines and inlined calls from Go's table, for a program that was linked without DWARF.
 * Threads may share it. */
#pragma once

#include "symbols/elf/go_table.h"

struct go_source {
    struct go_table table;
    const struct go_inlining
        *inlining;          /* NULL if the table has no inlined calls that we can read */
    uint64_t function_data; /* from Go 1.18, data are placed from here */
};

/* NULL if BINARY has no such table. */
struct go_source *go_source_create(const struct elf_file *binary);
void go_source_destroy(struct go_source *source);

struct source_line go_source_line(const struct go_source *source, uint64_t address);
size_t go_source_inlines(const struct go_source *source, uint64_t address, bool with_call_sites,
                         struct inline_frame frames[MAX_INLINE_DEPTH]);
