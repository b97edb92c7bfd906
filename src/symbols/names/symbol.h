/* What an address is called: its symbol, its source line and the calls inlined there. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct symbol {
    uint64_t start, size; /* in offsets */
    const char *raw_name;
    const char *file; /* of a local symbol: the source that was compiled, if the table tells */
    _Atomic(const char *) shown_name; /* private: call symbol_name */
    bool is_thumb, is_data, is_plt;
    bool may_be_folded; /* its aliases may be other functions with equal code */
    uint8_t binding;    /* STB_* */
    uint8_t rank;       /* private: decides among aliases */
    uint8_t followers;  /* private: how many of the next in its table are found by way of it */
};

struct source_line {
    const char *file; /* the full path; NULL if unknown */
    uint32_t line;
};

struct inline_frame {
    const char *name;             /* demangled */
    struct source_line call_site; /* in the next frame, or for the last one in the real function */
    uint32_t origin; /* a number for the function's description in one unit; UINT32_MAX if none */
};

/* Where a function was written. Any string may be NULL. */
struct definition {
    const char *name, *linkage_name; /* the first without its scope */
    const char *file;
    const void *unit; /* equal for those that were compiled together */
    uint32_t line, last_line, column;
    bool is_declared; /* otherwise the lines are only some that its code stems from */
    bool is_only_one; /* its language allows a file one function of that name */
};

enum { MAX_INLINE_DEPTH = 128 };
