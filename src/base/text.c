#include "base/text.h"

#include "base/vec.h"

#include <stdio.h>

void text_grow(struct text *text, size_t more)
{
    if (more > SIZE_MAX / 4)
        out_of_memory();
    text->capacity = MAX(text->length + more + 1, 2 * text->capacity + 64);
    text->bytes = xreallocarray(text->bytes, text->capacity, 1);
}

void text_repeat(struct text *text, char c, long count)
{
    if (count > 0)
        memset(text_extend(text, (size_t)count), c, (size_t)count);
}

/* Adds room for DIGITS, after the padding, and returns its end. */
static inline char *make_room(struct text *text, int digits, int width, char fill)
{
    int padding = MAX(width - digits, 0);
    char *start = text_extend(text, (size_t)padding + (size_t)digits);
    if (padding)
        memset(start, fill, (size_t)padding);
    return start + padding + digits;
}

void text_append_decimal(struct text *text, uint64_t value, int width, char fill)
{
    int digits = 1;
    for (uint64_t limit = 10; digits < 20 && value >= limit; limit *= 10)
        digits++;
    char *at = make_room(text, digits, width, fill);
    for (; digits > 1; digits -= 2, value /= 100) {
        unsigned pair = (unsigned)(value % 100);
        *--at = (char)('0' + pair % 10);
        *--at = (char)('0' + pair / 10);
    }
    if (digits)
        *--at = (char)('0' + value);
}

void text_append_hex(struct text *text, uint64_t value, int width, char fill)
{
    int digits = (67 - __builtin_clzll(value | 1)) / 4;
    for (char *at = make_room(text, digits, width, fill); digits--; value >>= 4)
        *--at = "0123456789abcdef"[value & 15];
}

void text_vprintf(struct text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *end = text_extend(text, 0);
    size_t room = text->capacity - text->length;
    int length = vsnprintf(end, room, format, arguments);
    if (length < 0)
        out_of_memory();
    end = text_extend(text, (size_t)length);
    if ((size_t)length >= room)
        vsnprintf(end, (size_t)length + 1, format, again);
    va_end(again);
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

const char *text_string(struct text *text)
{
    *text_extend(text, 0) = '\0';
    return text->bytes;
}

char *text_take(struct text *text)
{
    char *string = (char *)text_string(text);
    *text = (struct text){0};
    return string;
}

void text_deinit(struct text *text)
{
    free(text->bytes);
    *text = (struct text){0};
}
