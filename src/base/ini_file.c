#include "base/ini_file.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Every entry carries its section. No known one is that long, so the rest can go. */
enum { LONGEST_SECTION = 200 };

struct reading {
    struct ini_entry entry;
    char *section;
    bool is_perfs;
    ini_entry_handler handler;
    void *context;
};

static char *trimmed(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = strchr(text, '\0'); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

/* Ends TEXT at the first MARK that follows a space. */
static char *without_comment(char *text, char mark)
{
    for (char *at = text; *at; at++)
        if (isspace((unsigned char)*at) && at[1] == mark)
            at[1] = '\0';
    return trimmed(text);
}

/* A `#` at the start is the value's own, as in `field-separator = #`. */
static char *bare_value(char *text)
{
    char *start = text + strspn(text, " \t");
    char *closing = *start == '"' || *start == '\'' ? strchr(start + 1, *start) : NULL;
    if (!closing)
        return without_comment(without_comment(text, ';'), '#');
    *closing = '\0';
    return start + 1;
}

static void drop_gits_quotes_and_comment(char *line)
{
    char *out = line;
    bool is_quoted = false;
    for (const char *at = line; *at && (is_quoted || !strchr("#;", *at)); at++) {
        if (*at == '"')
            is_quoted = !is_quoted;
        else if (out > line || *at == '[' || isalpha((unsigned char)*at))
            *out++ = *at;
    }
    *out = '\0';
}

/* TEXT is what follows the `=`. */
static bool take_entry(struct reading *reading, char *name, const char *text, struct error *error)
{
    char *copy = xstrdup(text);
    char *literal = xstrdup(text);
    const char *value = reading->is_perfs ? trimmed(copy) : bare_value(copy);
    const char *home = getenv("HOME");
    char *at_home = home && !strncmp(value, "~/", 2) ? xasprintf("%s%s", home, value + 1) : NULL;
    struct ini_entry entry = reading->entry;
    entry.section = reading->section ?: "";
    entry.name = trimmed(name);
    entry.value = at_home ?: value;
    entry.literal = without_comment(literal, ';');
    bool is_taken = reading->handler(reading->context, &entry, error);
    free(at_home);
    free(literal);
    free(copy);
    return is_taken;
}

static bool take_line(struct reading *reading, char *line, struct error *error)
{
    if (reading->is_perfs)
        drop_gits_quotes_and_comment(line);
    line = trimmed(line);
    if (!*line || *line == '#' || *line == ';')
        return true;
    char *mark = strpbrk(line, *line == '[' ? "]" : "=:");
    if (!mark && reading->is_perfs)
        return *line == '[' || take_entry(reading, line, "true", error);
    if (!mark)
        return error_set(error, "expected [section] or name = value");
    *mark = '\0';
    if (*line != '[')
        return take_entry(reading, line, mark + 1, error);
    free(reading->section);
    reading->section = xstrndup(trimmed(line + 1), LONGEST_SECTION);
    return true;
}

static bool parse(struct reading *reading, const char *at, size_t size, struct error *error)
{
    static const char bom[] = "\xef\xbb\xbf";
    const char *end = at + size;
    if (size >= strlen(bom) && !memcmp(at, bom, strlen(bom)))
        at += strlen(bom);
    bool fine = true;
    while (fine && at < end) {
        const char *stop = at;
        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        reading->entry.line++;
        char *line = xstrndup(at, stop - at);
        fine = strlen(line) == (size_t)(stop - at)
                   ? take_line(reading, line, error)
                   : error_set(error, "holds NUL bytes; save it as UTF-8, not UTF-16");
        free(line);
        at = stop + (stop < end) + (end - stop > 1 && !memcmp(stop, "\r\n", 2));
    }
    free(reading->section);
    return fine || error_prefix(error, "%s:%d", reading->entry.file, reading->entry.line);
}

bool ini_file_parse(const char *file, const char *bytes, size_t size, ini_entry_handler handler,
                    void *context, struct error *error)
{
    return parse(&(struct reading){{file}, .handler = handler, .context = context}, bytes, size,
                 error);
}

bool ini_file_parse_perfs(const char *file, const char *bytes, size_t size,
                          ini_entry_handler handler, void *context, struct error *error)
{
    if (memchr(bytes, '\0', size))
        return error_set(error, "%s: holds NUL bytes, so it is ignored; save it as UTF-8", file);
    return parse(&(struct reading){{file}, NULL, true, handler, context}, bytes, size, error);
}
