/* Finds what names a process's JIT code: the jitdump that it mapped, or else its perf-PID.map. */
#include "base/file.h"
#include "base/url.h"
#include "symbols/objects/bundle_layout.h"
#include "symbols/objects/object_jit.h"
#include "symbols/objects/provenance.h"

#include <limits.h>
#include <stdio.h>

#define LARGEST_JIT_FILE ((size_t)2 << 30)

static char *read_below(const char *folder, const char *name)
{
    enum { LARGEST_SCRIPT = 64 << 20 };
    char *path = folder ? xasprintf("%s/%s", folder, name) : NULL;
    struct error ignored;
    size_t size;
    char *text = path ? file_read_whole(path, LARGEST_SCRIPT, &size, &ignored) : NULL;
    free(path);
    return text;
}

static char *read_script(void *object, const char *url)
{
    const struct symbol_options *options = objects_options_of(object);
    char *name = bundle_source_name(url);
    char *path = url_path(url);
    char *text = read_below(options->bundle_dir, name) ?: read_below(options->symfs, path) ?: read_below(*path == '/' ? "" : NULL, path);
    free(path);
    free(name);
    return text;
}

static bool read_jitdump(struct object *object, const char *path, size_t size)
{
    if (!jitdump_init(&object->jitdump, object->jit_bytes, size) || !object->jitdump.codes.count) {
        jitdump_deinit(&object->jitdump);
        object_set_status(object, &object->status, OBJECT_UNREADABLE, path,
                          "it is not a jitdump file that describes code");
        return false;
    }
    jit_lines_check_files(&object->jitdump.lines, read_script, object);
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

struct jit_search {
    struct object *object;
    bool (*read_file)(struct object *object, const char *path, size_t size); /* NULL: only look */
    struct stat found;
    char path[PATH_MAX]; /* of the last that was tried */
};

static bool load_file(const struct jit_search *search, const char *path)
{
    struct object *object = search->object;
    struct error error;
    size_t size;
    object->jit_bytes = file_read_whole(path, LARGEST_JIT_FILE, &size, &error);
    if (!object->jit_bytes) {
        object_set_status(object, &object->status, OBJECT_UNREADABLE, path, "%s", error.message);
    } else if (!search->read_file(object, path, size)) {
        free(object->jit_bytes);
        object->jit_bytes = NULL;
    }
    return object->jit_bytes;
}

static bool try_file(struct jit_search *search, const char *folder, const char *name)
{
    if (!folder || !name)
        return false;
    char *path = xasprintf("%s%s", folder, name);
    bool found = !stat(path, &search->found) && (!search->read_file || load_file(search, path));
    snprintf(search->path, sizeof search->path, "%s", path);
    free(path);
    return found;
}

/* Among the files that travel with the recording. */
static bool try_copy(struct jit_search *search, const char *name)
{
    const struct objects *objects = search->object->registry;
    return try_file(search, objects->options.bundle_dir, name) ||
           try_file(search, objects->host.side_folder, name) ||
           try_file(search, objects->host.folder, name);
}

static bool try_original(struct jit_search *search, const char *path)
{
    return try_file(search, search->object->registry->options.symfs, path) ||
           try_file(search, "", path);
}

/* ROOT leads into the process's own view of the files, or is NULL. It goes when the process does,
 * so it is left out where we see the same file. */
static bool try_inside(struct jit_search *search, const char *root, const char *path)
{
    if (!root)
        return false;
    char *inside = xasprintf("%s%s", root, path);
    struct stat theirs;
    struct stat ours;
    bool same = !stat(inside, &theirs) && !stat(path, &ours) && file_is_same(&theirs, &ours);
    free(inside);
    return try_file(search, same ? "" : root, path);
}

/* Containers may share an inner PID, so a copy under the recorded one comes first. */
static bool find_jitdump(struct jit_search *search, const char *root)
{
    const struct object *object = search->object;
    const char *path = objects_jitdump_path(object->registry, object->identity.pid);
    if (!path)
        return false;
    char *name = xasprintf("/jit-%d.dump", object->identity.pid);
    bool found = try_copy(search, name) || try_inside(search, root, path) ||
                 try_copy(search, strrchr(path, '/')) || try_original(search, path);
    free(name);
    return found;
}

static bool find_map(struct jit_search *search, const char *root, int32_t inner_pid)
{
    const struct object *object = search->object;
    char *inner_path = xasprintf("/tmp/perf-%d.map", inner_pid);
    bool found = try_copy(search, strrchr(object->long_name, '/')) ||
                 try_inside(search, root, inner_path) || try_original(search, object->long_name);
    free(inner_path);
    return found;
}

static char *root_of(const struct object *object, int32_t inner_pid)
{
    return inner_pid ? xasprintf("/proc/%d/root", object->identity.pid) : NULL;
}

/* The dump of a process that a signal ended lacks its last codes, which a map may have. */
static void complete_from_map(struct object *object, const char *root, int32_t inner_pid)
{
    struct jit_search search = {.object = object};
    if (!find_map(&search, root, inner_pid))
        return;
    struct error ignored;
    size_t size;
    char *text = file_read_whole(search.path, LARGEST_JIT_FILE, &size, &ignored);
    struct symbol_table map = {0};
    if (text)
        jit_map_parse(&map, text, size);
    vec_each (symbol, &map.symbols) {
        if (range_map_find(&object->jitdump.latest, symbol->start) != NO_ID)
            continue;
        symbol->raw_name =
            arena_string(&object->table.names, symbol->raw_name, strlen(symbol->raw_name));
        symbol_table_add(&object->table, *symbol);
    }
    symbol_table_deinit(&map);
    free(text);
}

void jit_load(struct object *object)
{
    object_set_status(object, &object->status, OBJECT_MISSING, NULL,
                      "there is no perf-%d.map in /tmp or beside the recording",
                      object->identity.pid);
    int32_t inner_pid = provenance_living_pid(object);
    char *root = root_of(object, inner_pid);
    bool has_dump = find_jitdump(&(struct jit_search){object, .read_file = read_jitdump}, root);
    if (has_dump && object->jitdump.may_be_cut)
        complete_from_map(object, root, inner_pid);
    if (has_dump || find_map(&(struct jit_search){object, .read_file = read_map}, root, inner_pid))
        symbol_table_finish(&object->table, LAST_ENTRY_WINS);
    free(root);
}

const char *object_jit_path(const struct object *object)
{
    return objects_jitdump_path(object->registry, object->identity.pid) ?: object->long_name;
}

int32_t object_jit_pid(const struct object *object, const struct objects *objects)
{
    return object->registry == objects && object->identity.kind == OBJECT_JIT ? object->identity.pid
                                                                              : 0;
}

bool jit_identify(struct object *object, uint64_t identity[5])
{
    enum { LARGEST_DUMP_WITHOUT_CODE = 4096 };
    int32_t inner_pid = provenance_living_pid(object);
    char *root = root_of(object, inner_pid);
    struct jit_search search = {.object = object};
    bool has_dump = find_jitdump(&search, root);
    if (has_dump) {
        identity[0] = search.found.st_dev;
        identity[1] = search.found.st_ino;
        /* A file that has grown is another. */
        identity[2] = (uint64_t)search.found.st_size << 1 | object->registry->host.has_clockid;
    }
    bool has_map = (!has_dump || search.found.st_size <= LARGEST_DUMP_WITHOUT_CODE) &&
                   find_map(&search, root, inner_pid);
    if (has_map) {
        identity[2] += (uint64_t)search.found.st_size << 32;
        identity[3] = search.found.st_dev;
        identity[4] = search.found.st_ino;
    }
    free(root);
    return has_dump || has_map;
}
