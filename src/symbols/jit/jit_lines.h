/* The source lines in a jitdump file, with V8's and LLVM's departures from the format undone. */
#pragma once

#include "base/cursor.h"
#include "base/intern.h"
#include "base/string_pool.h"
#include "base/vec.h"
#include "symbols/names/symbol.h"

struct jit_line {
    uint64_t distance; /* from the start of the code */
    struct source_line source;
    uint32_t column;
    uint32_t inlined; /* for symbols/jit/jvm_methods.h: one more than the index of a call, or 0 */
};

/* The lines of one piece of code. */
struct jit_line_span {
    uint32_t first, count;
};

/* V8's optimised code, with the file and position where its function starts. */
struct v8_code {
    struct jit_line_span span;
    const char *file;
    uint32_t line, column;
    bool is_recent; /* its V8 is known to mix up the files */
};

/* Zeroed is empty. */
struct jit_lines {
    VEC(struct jit_line) all;
    struct string_pool *files;
    struct intern_table v8_positions; /* that baseline code has shown to lie in their files */
    VEC(struct v8_code) v8_codes;     /* until they are checked */
    VEC(const char *) baseline_files;
    bool has_nodes_scripts;
    /* What tells whether the writer has shifted them, where it does not say who it is. */
    bool some_start_before_bias, some_start_after_bias, some_lie_past_code;
};

/* Adds the lines of a debug record, if it is for the code with that NAME, ADDRESS and SIZE. */
struct jit_line_span jit_lines_read(struct jit_lines *lines, struct cursor record, bool is_v8,
                                    const char *name, uint64_t address, uint64_t size);
/* V8 names the function's own file also for code that it inlined from another. After the last
 * record, this corrects or takes away the lines that may be such. READ_SOURCE gives text to free,
 * or NULL. */
void jit_lines_check_files(struct jit_lines *lines, char *(*read_source)(void *, const char *path),
                           void *context);
void jit_lines_sort(struct jit_lines *lines, struct jit_line_span span);
/* NULL if SPAN is empty. */
const struct jit_line *jit_lines_find(const struct jit_lines *lines, struct jit_line_span span,
                                      uint64_t distance);
void jit_lines_deinit(struct jit_lines *lines);
