#include "script/fields/source_text.h"

#include <malloc.h>

/* Past this, no more files are read. Dropping old ones instead could cost a read for each sample.
 */
enum { MAX_SIZE_OF_ALL = 256 << 20 };

static void load(struct source_texts *texts, struct source_file *file, struct object *object,
                 const char *path)
{
    char *real_path = object_source_path(object, path);
    source_file_init(file, real_path);
    free(real_path);
    texts->size += malloc_usable_size(file->text) + file->line_starts.count * sizeof(uint32_t);
}

const char *source_texts_line(struct source_texts *texts, struct object *object,
                              struct source_line line)
{
    if (!line.file || !line.line)
        return NULL;
    uint32_t id = intern_u64(&texts->paths, (uintptr_t)line.file);
    if (id == texts->files.count) {
        struct source_file *file = vec_push(&texts->files, (struct source_file){0});
        if (texts->size < MAX_SIZE_OF_ALL)
            load(texts, file, object, line.file);
    }
    return source_file_line(&texts->files.items[id], line.line);
}

void source_texts_deinit(struct source_texts *texts)
{
    vec_each (file, &texts->files)
        source_file_deinit(file);
    vec_deinit(&texts->files);
    intern_deinit(&texts->paths);
}
