#include "symbols/objects/debug_files.h"

#include "base/cursor.h"
#include "symbols/objects/search.h"

#include <libdeflate.h>
#include <libgen.h>

static const char *object_to_crc(const struct search *search, const struct elf_file *file)
{
    return libdeflate_crc32(0, file->bytes, file->size) == search->crc ? NULL
                                                                       : "its checksum differs";
}

static void search_debug_link(struct search *search, char *path)
{
    struct object *object = search->object;
    size_t size = 0;
    const void *bytes = elf_file_section(object->binary, ".gnu_debuglink", &size);
    struct cursor link = cursor_over(bytes, bytes ? size : 0, elf_is_swapped(object->binary->elf));
    const char *name = cursor_string(&link);
    cursor_bytes(&link, -cursor_position(&link) % 4);
    search->crc = cursor_u32(&link);
    if (link.failed)
        return;
    search->objection = object_to_crc;
    char *found_path = xstrdup(object->binary->path);
    const char *folder = dirname(path);
    search_try(search, "%s/%s", dirname(found_path), name);
    search_try(search, "%s%s/%s", symfs_of(object), folder, name);
    search_try(search, "%s%s/.debug/%s", symfs_of(object), folder, name);
    search_try(search, "%s/usr/lib/debug%s/%s", symfs_of(object), folder, name);
    free(found_path);
}

static void search_debug_file(struct search *search, char *path)
{
    const char *symfs = symfs_of(search->object);
    search_unidentified(search, "debug");
    search_caches(search, "debug");
    search_debug_tree(search);
    if (search->required_id.size) {
        search_try(search, "%s/usr/lib/debug%s.debug", symfs, path);
        search_try(search, "%s/usr/lib/debug%s", symfs, path);
        /* The cache may hold a stripped copy of what lies unstripped at the path. */
        struct object_status failure = search->failure;
        search_try(search, "%s%s", symfs, path);
        search->failure = failure;
    }
    search_debug_link(search, path);
}

struct elf_file *find_debug_file(struct object *object, bool (*is_useful)(const struct elf_file *))
{
    struct search search = {
        .object = object, .required_id = object->binary->build_id, .is_useful = is_useful};
    struct intern_table places = {0};
    for (search.alias = object; search.alias && !search.found;
         search.alias = search.alias->next_alias) {
        char *path = path_on_disk(search.alias);
        uint64_t place[] = {hash_bytes(path, strlen(path)),
                            (uintptr_t)search.alias->registry->options.bundle_dir};
        uint32_t known = places.count;
        if (intern(&places, place, sizeof place) == known)
            search_debug_file(&search, path);
        free(path);
    }
    intern_deinit(&places);
    search_debuginfod(&search, true);
    struct elf_file *file = search_result(&search);
    struct object_status *stale = &search.failure;
    if (!file && stale->state == OBJECT_MISMATCH) {
        object_set_status(object, stale, OBJECT_MISMATCH, NULL,
                          "the debug file %s is of another build: %s", stale->path, stale->reason);
        object->stale_debug_file = stale->reason;
    }
    return file;
}

struct elf_file *find_alternate_file(struct object *object, const struct elf_file *file)
{
    struct search search = {.object = object};
    const char *name = elf_file_alternate(file, &search.required_id);
    if (!name || !search.required_id.size)
        return NULL;
    for (search.alias = object; search.alias; search.alias = search.alias->next_alias)
        search_caches(&search, "debug");
    search_debug_tree(&search);
    if (*name == '/') {
        search_try(&search, "%s%s", symfs_of(object), name);
    } else {
        char *real = realpath(file->path, NULL);
        char *recorded = path_on_disk(object);
        if (real)
            search_try(&search, "%s/%s", dirname(real), name);
        search_try(&search, "%s%s/%s", symfs_of(object), dirname(recorded), name);
        free(real);
        free(recorded);
    }
    search_debuginfod(&search, true);
    elf_file_destroy(search.doubtful);
    return search.found;
}
