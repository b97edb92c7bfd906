#include "print/layout.h"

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
        text_append_escaped(out, events[series[i].event].recorded->name);
    }
    text_append(out, braced ? " }" : "");
}
