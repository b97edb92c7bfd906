#include "base/escape.h"

#include "base/utf8.h"

#include <stdbool.h>
#include <sys/param.h>
#include <wchar.h>

struct character {
    size_t length;
    int width; /* negative: not printable */
};

static bool is_plain(char c)
{
    return c >= ' ' && c <= '~';
}

/* How many of the first bytes are plain. Names are long, so they are taken by the word. */
static size_t plain_length(const char *bytes, size_t length)
{
    const uint64_t ones = 0x0101010101010101;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        if ((word | (word - ' ' * ones) | (word + ones)) & 0x80 * ones)
            break;
    }
    while (at < length && is_plain(bytes[at]))
        at++;
    return at;
}

/* These reorder the text around them, so a name could disguise its neighbours. */
static bool changes_direction(wchar_t c)
{
    return c == 0x061c || c == 0x200e || c == 0x200f || (c >= 0x202a && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

static struct character read_character(const char *bytes, size_t left)
{
    if (is_plain(*bytes))
        return (struct character){1, 1};
    locale_t previous = use_utf8();
    struct character read = {1, -1};
    wchar_t c;
    size_t length = mbrtowc(&c, bytes, left, &(mbstate_t){0});
    if (length > 1 && length <= left && !changes_direction(c))
        read = (struct character){length, wcwidth(c)};
    uselocale(previous);
    return read;
}

void text_append_escaped_bytes(struct text *text, const char *raw, size_t length)
{
    size_t copied = 0;
    for (size_t at = 0; at < length && (at += plain_length(raw + at, length - at)) < length;) {
        struct character c = read_character(raw + at, length - at);
        if (c.width >= 0) {
            at += c.length;
            continue;
        }
        text_append_bytes(text, raw + copied, at - copied);
        text_append(text, "\\x");
        text_append_hex(text, (unsigned char)raw[at], 2, '0');
        copied = ++at;
    }
    if (copied < length)
        text_append_bytes(text, raw + copied, length - copied);
}

void text_append_escaped(struct text *text, const char *raw)
{
    text_append_escaped_bytes(text, raw, strlen(raw));
}

/* Returns the bytes that fit *WIDTH cells, and leaves the cells they take there. */
static size_t measure(const char *escaped, size_t length, size_t *width)
{
    size_t at = plain_length(escaped, MIN(length, *width));
    size_t used = at;
    while (at < length) {
        struct character c = read_character(escaped + at, length - at);
        size_t cells = c.width < 0 ? 1 : (size_t)c.width;
        if (cells > *width - used)
            break;
        used += cells;
        at += c.length;
    }
    *width = used;
    return at;
}

size_t escaped_width(const char *escaped, size_t length)
{
    size_t width = SIZE_MAX;
    measure(escaped, length, &width);
    return width;
}

size_t escaped_prefix(const char *escaped, size_t length, size_t width)
{
    return measure(escaped, length, &width);
}

void text_append_fitted(struct text *text, const char *escaped, size_t width)
{
    size_t used = width;
    text_append_bytes(text, escaped, measure(escaped, strlen(escaped), &used));
    text_repeat(text, ' ', (long)(width - used));
}
