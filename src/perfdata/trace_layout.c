#include "perfdata/trace_layout.h"

#include <ctype.h>

const struct format_file *tracing_data_format(const struct tracing_data *data,
                                              const struct event *event)
{
    uint32_t known = intern_find_u64(&data->ids, event->attr.config);
    if (event->attr.type != EVENT_TYPE_TRACEPOINT || known == NO_ID)
        return NULL;
    return &data->formats.items[known];
}

bool format_is_named(const struct format_file *format, const char *name)
{
    char *line = xasprintf("name: %s\n", name);
    bool named = format->size >= strlen(line) && !memcmp(format->text, line, strlen(line));
    free(line);
    return named;
}

/* The number after LABEL in the line from AT, or -1. */
static long number_after(const char *at, const char *end, const char *label)
{
    at = memmem(at, (size_t)(end - at), label, strlen(label));
    if (!at)
        return -1;
    long number = 0;
    for (at += strlen(label); at < end && isdigit((unsigned char)*at) && number <= UINT16_MAX; at++)
        number = 10 * number + (*at - '0');
    return number;
}

/* A line reads `field:TYPE NAME;  offset:N;  size:N;  signed:N;`. */
bool format_slot(const struct format_file *format, const char *field, struct trace_slot *slot)
{
    char *ending = xasprintf(" %s;", field);
    const char *at = memmem(format->text, format->size, ending, strlen(ending));
    free(ending);
    if (!at)
        return false;
    const char *end = format->text + format->size;
    end = memchr(at, '\n', (size_t)(end - at)) ?: end;
    long offset = number_after(at, end, "offset:"), size = number_after(at, end, "size:");
    if (offset < 0 || offset > UINT16_MAX || size < 1 || size > (long)sizeof(uint64_t))
        return false;
    *slot =
        (struct trace_slot){(uint16_t)offset, (uint8_t)size, number_after(at, end, "signed:") == 1};
    return true;
}
