/* A growable string. Zeroed is empty. The number appenders exist because printf is too slow for
 * millions of lines. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Mostly settled by the second byte, for which a call of strncmp costs too much. */
static inline bool starts_with(const char *string, const char *prefix)
{
    while (*prefix && *string == *prefix)
        string++, prefix++;
    return !*prefix;
}

struct text {
    char *bytes; /* not terminated until text_string */
    size_t length, capacity;
};

void text_grow(struct text *text, size_t more);

/* Adds LENGTH bytes for the caller to fill. */
static inline char *text_extend(struct text *text, size_t length)
{
    if (__builtin_expect(text->capacity - text->length <= length, 0))
        text_grow(text, length);
    text->length += length;
    return text->bytes + text->length - length;
}

static inline void text_append_bytes(struct text *text, const void *bytes, size_t length)
{
    if (length)
        memcpy(text_extend(text, length), bytes, length);
}

static inline void text_append(struct text *text, const char *string)
{
    text_append_bytes(text, string, strlen(string));
}

static inline void text_append_char(struct text *text, char c)
{
    *text_extend(text, 1) = c;
}

static inline void text_clear(struct text *text)
{
    text->length = 0;
}

/* COUNT copies of C; nothing if COUNT is negative. */
void text_repeat(struct text *text, char c, long count);
/* Numbers, padded on the left with FILL to WIDTH. */
void text_append_decimal(struct text *text, uint64_t value, int width, char fill);
void text_append_hex(struct text *text, uint64_t value, int width, char fill);
void text_printf(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_vprintf(struct text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* The terminated string, valid until the text changes. */
const char *text_string(struct text *text);
/* Empties the text, handing its string to the caller to free. */
char *text_take(struct text *text);
void text_deinit(struct text *text);
