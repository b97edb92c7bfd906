#include "script/source_text.h"

#include "base/file.h"

#include <string.h>

enum { MAX_SOURCE_SIZE = 16 << 20 };

static void unload(struct source_text *file)
{
    free(file->bytes);
    vec_deinit(&file->line_starts);
    *file = (struct source_text){0};
}

static void load(struct source_text *file, struct object *object, const char *path)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    char *real_path = object_source_path(object, path);
    size_t size = 0;
    struct error ignored;
    file->path = path;
    file->bytes = file_read_whole(real_path, MAX_SOURCE_SIZE, &size, &ignored);
    free(real_path);
    if (!file->bytes)
        return;
    size_t at = strncmp(file->bytes, byte_order_mark, 3) ? 0 : 3;
    while (at < size) {
        vec_push(&file->line_starts, at);
        char *end = memchr(file->bytes + at, '\n', size - at) ?: file->bytes + size;
        if (end > file->bytes + at && end[-1] == '\r')
            end[-1] = '\0';
        *end = '\0';
        at = end + 1 - file->bytes;
    }
}

const char *source_texts_line(struct source_texts *texts, struct object *object,
                              struct source_line line)
{
    if (!line.file || !line.line)
        return NULL;
    struct source_text *file = texts->files;
    while (file < texts->files + KEPT_SOURCE_FILES && file->path != line.file)
        file++;
    if (file == texts->files + KEPT_SOURCE_FILES) {
        file = &texts->files[texts->oldest++ % KEPT_SOURCE_FILES];
        unload(file);
        load(file, object, line.file);
    }
    if (line.line > file->line_starts.count)
        return NULL;
    return file->bytes + file->line_starts.items[line.line - 1];
}

void source_texts_deinit(struct source_texts *texts)
{
    for (size_t i = 0; i < KEPT_SOURCE_FILES; i++)
        unload(&texts->files[i]);
}
