#include "annotate/annotator.h"

const struct elf_notes *annotator_notes(struct annotator *annotator, struct object *object)
{
    uint32_t id = intern_u64(&annotator->objects, (uintptr_t)object);
    if (id == annotator->notes.count)
        elf_notes_init(*vec_push(&annotator->notes, NEW(struct elf_notes, 1)), object);
    return annotator->notes.items[id];
}

const struct source_file *annotator_source(struct annotator *annotator, const char *path)
{
    uint32_t id = string_pool_add(&annotator->paths, path);
    if (id == annotator->files.count)
        source_file_init(*vec_push(&annotator->files, NEW(struct source_file, 1)), path);
    return annotator->files.items[id];
}

void annotator_deinit(struct annotator *annotator)
{
    vec_each (notes, &annotator->notes) {
        elf_notes_deinit(*notes);
        free(*notes);
    }
    vec_each (file, &annotator->files) {
        source_file_deinit(*file);
        free(*file);
    }
    vec_deinit(&annotator->notes);
    vec_deinit(&annotator->files);
    intern_deinit(&annotator->objects);
    string_pool_deinit(&annotator->paths);
}
