#include "print/text/layout.h"

#include "base/escape.h"

bool layout_flush(struct text *text, FILE *stream)
{
    if (text->length)
        fwrite(text->bytes, 1, text->length, stream);
    text_clear(text);
    return !ferror(stream);
}

void layout_end_line(struct text *text)
{
    while (text->length && text->bytes[text->length - 1] == ' ')
        text->length--;
    text_append_char(text, '\n');
}

void layout_append_samples(struct text *out, uint64_t samples)
{
    const char *unit = " KMG";
    for (; samples > 1000 && unit[1]; unit++)
        samples /= 1000;
    text_append_decimal(out, samples, 0, ' ');
    text_append_char(out, *unit);
}

void layout_append_events(struct text *out, const struct profile *profile,
                          const struct series *series, size_t count, bool braced)
{
    const struct profile_event *events = profile->events;
    if (braced) {
        const struct event *leader = events[events[series->event].leader].recorded;
        text_append_escaped(out, leader->group_name ?: "anon group");
        text_append(out, " { ");
    }
    for (size_t i = 0; i < count; i++) {
        text_append(out, i ? ", " : "");
        text_append_escaped(out, events[series[i].event].name);
    }
    text_append(out, braced ? " }" : "");
}

static size_t character_length(const char *bytes)
{
    size_t length = 1;
    while ((bytes[length] & 0xc0) == 0x80)
        length++;
    return length;
}

void layout_hide_separator(struct text *cell, const char *separator, size_t length)
{
    const char *from = text_string(cell);
    const char *end = from + cell->length;
    char *to = cell->bytes;
    while (from < end) {
        size_t step = character_length(from);
        if (length && !strncmp(from, separator, length))
            *to++ = '.';
        else
            to = (char *)memmove(to, from, step) + step;
        from += step;
    }
    cell->length = (size_t)(to - cell->bytes);
}

void layout_hide_separator_start(struct text *cell, const char *separator)
{
    layout_hide_separator(cell, separator, character_length(separator));
}

bool layout_begin_color(struct text *out, double percent)
{
    const double hot = 5, warm = 0.5;
    if (percent > warm)
        text_append(out, percent >= hot ? "\033[31m" : "\033[32m");
    return percent > warm;
}

void layout_end_color(struct text *out)
{
    text_append(out, "\033[m");
}
