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

static inline void append_number(struct text *text, uint64_t value, unsigned base, int width,
                                 char fill)
{
    char digits[20];
    int length = 0;
    do {
        digits[sizeof digits - ++length] = "0123456789abcdef"[value % base];
        value /= base;
    } while (value);
    text_repeat(text, fill, width - length);
    text_append_bytes(text, digits + sizeof digits - length, (size_t)length);
}

void text_append_decimal(struct text *text, uint64_t value, int width, char fill)
{
    append_number(text, value, 10, width, fill);
}

void text_append_hex(struct text *text, uint64_t value, int width, char fill)
{
    append_number(text, value, 16, width, fill);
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
