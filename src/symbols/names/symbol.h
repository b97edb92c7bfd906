/* What an address is called: its symbol, its source line and the calls inlined there. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct symbol {
    uint64_t start, size; /* in offsets */
    const char *raw_name;
    _Atomic(const char *) shown_name; /* private: call symbol_name */
    bool is_thumb, is_data, is_plt;
    uint8_t binding; /* STB_* */
    uint8_t rank;    /* private: decides among aliases */
};

struct source_line {
    const char *file; /* the full path; NULL if unknown */
    uint32_t line;
};

struct inline_frame {
    const char *name;             /* demangled */
    struct source_line call_site; /* in the next frame, or for the last one in the real function */
};

enum { MAX_INLINE_DEPTH = 128 };
