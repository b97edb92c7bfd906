#include "annotate/source_file.h"

#include "base/escape.h"
#include "base/file.h"

#include <unistd.h>

/* Beyond this a line is generated data, which would be repeated above many instructions. */
enum { LONGEST_LINE = 500, TAB_WIDTH = 4 };

char *source_locate(struct object *object, const char *path, const struct annotate_options *options)
{
    const char *rest = path;
    for (unsigned stripped = 0; options->prefix && rest; stripped++) {
        rest += strspn(rest, "/");
        if (stripped == options->prefix_strip || !options->prefix_strip) {
            char *moved = xasprintf("%s/%s", options->prefix, rest);
            if (!access(moved, F_OK))
                return moved;
            free(moved);
        }
        rest = strchr(rest, '/');
    }
    return object_source_path(object, path);
}

void source_file_init(struct source_file *file, const char *path)
{
    *file = (struct source_file){0};
    struct error error;
    struct stat status;
    size_t size;
    file->text = file_read_whole(path, MAX_SOURCE_SIZE, &size, &error);
    if (!file->text) {
        file->trouble = xstrdup(error.message);
        return;
    }
    if (!stat(path, &status))
        file->modified = status.st_mtime;
    for (size_t at = strncmp(file->text, "\xef\xbb\xbf", 3) ? 0 : 3; at < size;) {
        vec_push(&file->line_starts, at);
        while (at < size && file->text[at] != '\n' && file->text[at] != '\r')
            at++;
        at += strncmp(file->text + at, "\r\n", 2) ? 1 : 2;
    }
}

void source_file_deinit(struct source_file *file)
{
    free(file->text);
    free(file->trouble);
    vec_deinit(&file->line_starts);
}

void source_append_line(const struct source_file *file, uint32_t number, bool indented,
                        struct text *out)
{
    if (!number || number > file->line_starts.count)
        return;
    const char *at = file->text + file->line_starts.items[number - 1], *end = at;
    while (end - at < LONGEST_LINE && *end && *end != '\n' && *end != '\r')
        end++;
    while (end > at && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    while (!indented && at < end && (*at == ' ' || *at == '\t'))
        at++;
    for (size_t start = out->length; at < end;) {
        const char *tab = memchr(at, '\t', end - at);
        text_append_escaped_bytes(out, at, (tab ?: end) - at);
        if (!tab)
            break;
        size_t column = escaped_width(text_string(out) + start, out->length - start);
        text_repeat(out, ' ', TAB_WIDTH - column % TAB_WIDTH);
        at = tab + 1;
    }
}
