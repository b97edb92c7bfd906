/* The rows of perf's database export. Each table counts its ids from 1, and 0 means unknown. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { HOST_MACHINE = 1 };

struct cell {
    enum { CELL_NUMBER, CELL_TEXT, CELL_BYTES } kind;
    int64_t number; /* perf gives all numbers as signed; of bytes, this is their size */
    const char *bytes;
};

#define NUMBER_CELL(value)                                                                         \
    {                                                                                              \
        CELL_NUMBER, (int64_t)(value)                                                              \
    }
#define TEXT_CELL(text)                                                                            \
    {                                                                                              \
        CELL_TEXT, .bytes = (text)                                                                 \
    }

/* Takes rows until it fails. */
struct row_sink {
    bool (*take)(void *context, const char *handler, const struct cell *cells, size_t count,
                 struct error *error);
    void *context;
    bool failed;
    struct error error;
};

static inline void sink_take(struct row_sink *sink, const char *handler, const struct cell *cells,
                             size_t count)
{
    sink->failed = sink->failed || !sink->take(sink->context, handler, cells, count, &sink->error);
}

#define ADD_ROW(sink, handler, ...)                                                                \
    ({                                                                                             \
        const struct cell cells_[] = {__VA_ARGS__};                                                \
        sink_take(sink, handler, cells_, ARRAY_SIZE(cells_));                                      \
    })
