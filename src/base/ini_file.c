#include "base/ini_file.h"

#include <ini.h>
#include <string.h>

struct reading {
    const char *at, *end;
    struct ini_entry entry;
    ini_entry_handler handler;
    void *context;
    struct error *error;
    bool failed;
};

/* Hands inih one line at a time, so that lines can be counted, and without the indent that it
 * would take for the continuation of a value. */
static char *next_line(char *buffer, int size, void *stream)
{
    struct reading *reading = stream;
    if (reading->failed || reading->at == reading->end)
        return NULL;
    reading->entry.line++;
    const char *start = reading->at;
    while (start < reading->end && (*start == ' ' || *start == '\t'))
        start++;
    const char *stop = start;
    while (stop < reading->end && *stop != '\n' && *stop != '\r')
        stop++;
    reading->at = stop + (stop < reading->end);
    if (reading->at < reading->end && stop[0] == '\r' && stop[1] == '\n')
        reading->at++;

    size_t length = (size_t)(stop - start);
    if (memchr(start, '\0', length)) {
        error_format(reading->error, "holds NUL bytes; save it as UTF-8, not UTF-16");
        reading->failed = true;
    } else if (length && (*start == '#' || *start == ';')) {
        length = 0;
    } else if (length >= (size_t)size) {
        error_format(reading->error, "the line is longer than %d bytes", size - 1);
        reading->failed = true;
    }
    if (reading->failed)
        return NULL;
    memcpy(buffer, start, length);
    buffer[length] = '\0';
    return buffer;
}

static int take_entry(void *user, const char *section, const char *name, const char *value)
{
    struct reading *reading = user;
    reading->entry.section = section;
    reading->entry.name = name;
    reading->entry.value = value;
    reading->failed = !reading->handler(reading->context, &reading->entry, reading->error);
    return true;
}

bool ini_file_parse(const char *file, const char *bytes, size_t size, ini_entry_handler handler,
                    void *context, struct error *error)
{
    static const char bom[] = "\xef\xbb\xbf";
    struct reading reading = {bytes, bytes + size, {.file = file}, handler, context, error, false};
    if (size >= strlen(bom) && !memcmp(bytes, bom, strlen(bom)))
        reading.at += strlen(bom);
    int wrong_line = ini_parse_stream(next_line, &reading, take_entry, &reading);
    if (wrong_line)
        return error_set(error, "%s:%d: expected [section] or name = value", file, wrong_line);
    return !reading.failed || error_prefix(error, "%s:%d", file, reading.entry.line);
}
