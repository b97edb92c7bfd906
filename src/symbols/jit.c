/* Finds what names a process's JIT code: the jitdump that it mapped, or else its perf-PID.map. */
#include "base/file.h"
#include "symbols/search.h"

#include <unistd.h>

#define LARGEST_JIT_FILE ((size_t)2 << 30)

static bool read_jitdump(struct object *object, const char *path, size_t size)
{
    if (!jitdump_init(&object->jitdump, object->jit_bytes, size) || !object->jitdump.codes.count) {
        jitdump_deinit(&object->jitdump);
        object_set_status(object, &object->status, OBJECT_UNREADABLE, path,
                          "it is not a jitdump file that describes code");
        return false;
    }
    jitdump_add_symbols(&object->jitdump, &object->table);
    object_set_status(object, &object->status, OBJECT_FINE, path, "%s", "");
    return true;
}

static bool read_map(struct object *object, const char *path, size_t size)
{
    const char *name = strrchr(path, '/') + 1;
    bool is_wide =
        !strncmp(object->jit_bytes, "\xff\xfe", 2) || !strncmp(object->jit_bytes, "\xfe\xff", 2);
    size_t wrong_line = jit_map_parse(&object->table, object->jit_bytes, size);
    if (is_wide)
        object_set_status(object, &object->status, OBJECT_UNREADABLE, path,
                          "%s is in UTF-16; save it as UTF-8", name);
    else if (wrong_line)
        object_set_status(object, &object->status, OBJECT_UNREADABLE, path,
                          "line %zu of %s is not of the form START SIZE NAME", wrong_line, name);
    else if (!object->table.symbols.count)
        object_set_status(object, &object->status, OBJECT_UNREADABLE, path, "%s is empty", name);
    else
        object_set_status(object, &object->status, OBJECT_FINE, path, "%s", "");
    return object->table.symbols.count;
}

typedef bool jit_reader(struct object *object, const char *path, size_t size);

static bool try_file(struct object *object, jit_reader *read_file, const char *folder,
                     const char *name)
{
    if (!folder)
        return false;
    char *path = xasprintf("%s%s", folder, name);
    struct error error;
    size_t size;
    bool exists = !access(path, F_OK);
    object->jit_bytes = exists ? file_read_whole(path, LARGEST_JIT_FILE, &size, &error) : NULL;
    if (exists && !object->jit_bytes)
        object_set_status(object, &object->status, OBJECT_UNREADABLE, path, "%s", error.message);
    if (object->jit_bytes && !read_file(object, path, size)) {
        free(object->jit_bytes);
        object->jit_bytes = NULL;
    }
    free(path);
    return object->jit_bytes;
}

static bool try_places(struct object *object, jit_reader *read_file, const char *path)
{
    const struct objects *objects = object->registry;
    const char *name = path ? strrchr(path, '/') : NULL;
    return name && (try_file(object, read_file, objects->options.bundle_dir, name) ||
                    try_file(object, read_file, objects->host.folder, name) ||
                    try_file(object, read_file, objects->options.symfs, path) ||
                    try_file(object, read_file, "", path));
}

void jit_load(struct object *object)
{
    object_set_status(object, &object->status, OBJECT_MISSING, NULL,
                      "there is no perf-%d.map in /tmp or beside the recording",
                      object->identity.pid);
    const char *jitdump = objects_jitdump_path(object->registry, object->identity.pid);
    if (try_places(object, read_jitdump, jitdump) ||
        try_places(object, read_map, object->long_name))
        symbol_table_finish(&object->table, LAST_ENTRY_WINS);
}
