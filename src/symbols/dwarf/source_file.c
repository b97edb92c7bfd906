#include "symbols/dwarf/source_file.h"

#include "base/file.h"

#include <string.h>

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
        char *end = file->text + at;
        at += strncmp(end, "\r\n", 2) ? 1 : 2;
        *end = '\0';
    }
}

void source_file_deinit(struct source_file *file)
{
    free(file->text);
    free(file->trouble);
    vec_deinit(&file->line_starts);
}

const char *source_file_line(const struct source_file *file, uint32_t number)
{
    if (!number || number > file->line_starts.count)
        return NULL;
    return file->text + file->line_starts.items[number - 1];
}
