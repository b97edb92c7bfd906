/* Bounds-checked reading of untrusted bytes, in either byte order. A read past the end yields
 * zero or NULL, sets `failed` and leaves the position where it happened, so a parser checks once,
 * at its end. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define HOST_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

struct cursor {
    const uint8_t *start, *at, *end;
    bool swapped; /* the bytes are not in the host's order */
    bool failed;
};

static inline struct cursor cursor_over(const void *bytes, size_t size, bool swapped)
{
    const uint8_t *start = bytes ? bytes : (const void *)"";
    return (struct cursor){start, start, start + size, swapped, false};
}

static inline size_t cursor_left(const struct cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static inline size_t cursor_position(const struct cursor *cursor)
{
    return (size_t)(cursor->at - cursor->start);
}

static inline const void *cursor_fail(struct cursor *cursor)
{
    cursor->failed = true;
    cursor->end = cursor->at;
    return NULL;
}

/* Steps over SIZE bytes and returns their start. */
static inline const void *cursor_bytes(struct cursor *cursor, uint64_t size)
{
    if (__builtin_expect(size > cursor_left(cursor), 0))
        return cursor_fail(cursor);
    const void *bytes = cursor->at;
    cursor->at += size;
    return bytes;
}

static inline const void *cursor_array(struct cursor *cursor, uint64_t count, size_t item_size)
{
    uint64_t size;
    if (__builtin_mul_overflow(count, item_size, &size))
        return cursor_fail(cursor);
    return cursor_bytes(cursor, size);
}

/* A string whose NUL lies within bounds. */
static inline const char *cursor_string(struct cursor *cursor)
{
    return cursor_bytes(cursor, strnlen((const char *)cursor->at, cursor_left(cursor)) + 1);
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
    const uint8_t *byte = cursor_bytes(cursor, 1);
    return byte ? *byte : 0;
}

/* Defines cursor_u16, cursor_u32 and cursor_u64. */
#define CURSOR_READER(bits)                                                                        \
    static inline uint##bits##_t cursor_u##bits(struct cursor *cursor)                             \
    {                                                                                              \
        uint##bits##_t value = 0;                                                                  \
        const void *bytes = cursor_bytes(cursor, sizeof value);                                    \
        if (bytes)                                                                                 \
            memcpy(&value, bytes, sizeof value);                                                   \
        return cursor->swapped ? __builtin_bswap##bits(value) : value;                             \
    }
CURSOR_READER(16)
CURSOR_READER(32)
CURSOR_READER(64)
#undef CURSOR_READER
