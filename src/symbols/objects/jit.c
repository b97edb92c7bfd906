/* Finds what names a process's JIT code: the jitdump that it mapped, or else its perf-PID.map. */
#include "base/file.h"
#include "symbols/objects/provenance.h"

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
    bool is_wide = is_utf_16(object->jit_bytes);
    size_t wrong_line = jit_map_parse(&object->table, object->jit_bytes, size);
    if (is_wide) {
        object_set_status(object, &object->status, OBJECT_UNREADABLE, path,
                          "%s is in UTF-16; save it as UTF-8", path);
    } else if (wrong_line) {
        object_set_status(object, &object->status, OBJECT_UNREADABLE, path,
                          "line %zu of %s is not of the form START SIZE NAME", wrong_line, path);
        object->status.has_wrong_line = object->table.symbols.count;
    } else if (!object->table.symbols.count) {
        object_set_status(object, &object->status, OBJECT_UNREADABLE, path, "%s is empty", path);
    } else {
        object_set_status(object, &object->status, OBJECT_FINE, path, "%s", "");
    }
    return object->table.symbols.count;
}

typedef bool jit_reader(struct object *object, const char *path, size_t size);

static bool try_file(struct object *object, jit_reader *read_file, const char *folder,
                     const char *name)
{
    if (!folder || !name)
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

/* Among the files that travel with the recording. */
static bool try_copy(struct object *object, jit_reader *read_file, const char *name)
{
    const struct objects *objects = object->registry;
    return try_file(object, read_file, objects->options.bundle_dir, name) ||
           try_file(object, read_file, objects->host.folder, name);
}

static bool try_original(struct object *object, jit_reader *read_file, const char *path)
{
    return try_file(object, read_file, object->registry->options.symfs, path) ||
           try_file(object, read_file, "", path);
}

/* ROOT leads into the process's own view of the files, or is NULL. It goes when the process does,
 * so it is left out where we see the same file. */
static bool try_inside(struct object *object, jit_reader *read_file, const char *root,
                       const char *path)
{
    if (!root)
        return false;
    char *inside = xasprintf("%s%s", root, path);
    struct stat theirs;
    struct stat ours;
    bool same = !stat(inside, &theirs) && !stat(path, &ours) && file_is_same(&theirs, &ours);
    free(inside);
    return try_file(object, read_file, same ? "" : root, path);
}

/* Containers may share an inner PID, so a copy under the recorded one comes first. */
static bool find_jitdump(struct object *object, const char *root)
{
    const char *path = objects_jitdump_path(object->registry, object->identity.pid);
    if (!path)
        return false;
    char *name = xasprintf("/jit-%d.dump", object->identity.pid);
    bool found = try_copy(object, read_jitdump, name) ||
                 try_inside(object, read_jitdump, root, path) ||
                 try_copy(object, read_jitdump, strrchr(path, '/')) ||
                 try_original(object, read_jitdump, path);
    free(name);
    return found;
}

static bool find_map(struct object *object, const char *root, int32_t inner_pid)
{
    char *inner_path = xasprintf("/tmp/perf-%d.map", inner_pid);
    bool found = try_copy(object, read_map, strrchr(object->long_name, '/')) ||
                 try_inside(object, read_map, root, inner_path) ||
                 try_original(object, read_map, object->long_name);
    free(inner_path);
    return found;
}

void jit_load(struct object *object)
{
    int32_t pid = object->identity.pid;
    object_set_status(object, &object->status, OBJECT_MISSING, NULL,
                      "there is no perf-%d.map in /tmp or beside the recording", pid);
    int32_t inner_pid = provenance_living_pid(object);
    char *root = inner_pid ? xasprintf("/proc/%d/root", pid) : NULL;
    if (find_jitdump(object, root) || find_map(object, root, inner_pid))
        symbol_table_finish(&object->table, LAST_ENTRY_WINS);
    free(root);
}
