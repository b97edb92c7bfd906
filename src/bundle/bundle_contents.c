#include "bundle/bundle_contents.h"

#include "base/file.h"
#include "bundle/private_folder.h"
#include "perfdata/side_format.h"
#include "symbols/dwarf/split_dwarf.h"
#include "symbols/objects/bundle_layout.h"
#include "symbols/objects/canonical.h"
#include "symbols/objects/search.h"

#include <dirent.h>
#include <fnmatch.h>
#include <unistd.h>

static bool is_readable_file(const char *path)
{
    struct stat status;
    int fd = file_open_regular(path, &status);
    return fd >= 0 && !close(fd);
}

/* Takes NAME over. False if the member is neither in the bundle nor fit for it. */
static bool add_member(struct bundle_contents *contents, char *name, const char *path,
                       const struct elf_file *image)
{
    bool known = string_pool_find(&contents->names, name) != NO_ID;
    bool added = !known && is_confined_name(name) && (image || is_readable_file(path));
    if (added)
        vec_push(&contents->members,
                 (struct bundle_member){
                     string_pool_get(&contents->names, string_pool_add(&contents->names, name)),
                     string_pool_get(&contents->paths, string_pool_add(&contents->paths, path)),
                     image ? image->bytes : NULL, image ? image->size : 0});
    free(name);
    return known || added;
}

static bool is_link(const char *path)
{
    struct stat status;
    return !lstat(path, &status) && S_ISLNK(status.st_mode);
}

/* Also those of kcore_dir, the one folder that a recording may have. perf makes no links there,
 * and one could lead to any file of this machine. */
static bool add_files_in(struct bundle_contents *contents, const char *folder, const char *name,
                         struct error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    bool added = true;
    for (int i = 0; i < count; i++) {
        const char *entry = entries[i]->d_name;
        char *path = xasprintf("%s/%s", folder, entry);
        if (!is_link(path)) {
            add_member(contents, xasprintf("%s/%s", name, entry), path, NULL);
            if (!strcmp(entry, "kcore_dir") && !strcmp(name, BUNDLE_RECORDING))
                added = add_files_in(contents, path, BUNDLE_RECORDING "/kcore_dir", error) && added;
        } else if (!strcmp(entry, "data") || !fnmatch("data.[0-9]*", entry, 0)) {
            added = error_set(error, "%s: a link is not followed; put the file in its place", path);
        }
        free(path);
        free(entries[i]);
    }
    free(entries);
    return added;
}

bool bundle_add_recording(struct bundle_contents *contents, const char *path, struct error *error)
{
    size_t before = contents->members.count;
    if (!add_member(contents, xstrdup(BUNDLE_RECORDING), path, NULL) &&
        !add_files_in(contents, path, BUNDLE_RECORDING, error))
        return false;
    return contents->members.count > before ||
           error_set(error, "%s: only a file or a directory can be bundled; save it first", path);
}

bool bundle_add_side_folder(struct bundle_contents *contents, const char *folder,
                            struct error *error)
{
    return add_files_in(contents, folder, BUNDLE_RECORDING SIDE_SUFFIX, error);
}

static char *entry_name(const struct object *object, const struct build_id *id)
{
    if (!id->size)
        return bundle_unidentified_name(object);
    char *entry = cache_entry_path("", id);
    memmove(entry, entry + 1, strlen(entry));
    return entry;
}

static void add_split_file(struct bundle_contents *contents, const struct split_file *split,
                           const char *entry)
{
    for (size_t i = 0; i < SPLIT_PLACES && is_confined_name(split->name); i++) {
        struct elf_file *file = elf_file_open(split->paths[i]);
        if (file)
            add_member(contents, xasprintf("%s/%s", entry, split->name), file->path, NULL);
        elf_file_destroy(file);
    }
}

/* They go beside the file that names them, where libdw looks first. */
static void add_split_units(struct bundle_contents *contents, struct object *object,
                            const char *entry)
{
    struct elf_handle handle;
    object_open_elf(object, ELF_DEBUG, true, &handle);
    char *recorded = path_under_symfs(object);
    struct split_units units;
    split_units_init(&units, object->dwarf_file->path, recorded);
    const char *package = NULL;
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; handle.dwarf && die_next_unit(handle.dwarf, &at, NULL, &unit);) {
        struct split_file split;
        if (split_file_init(&split, units.holder, &unit)) {
            package = package ?: split_units_package(&units, &unit);
            add_split_file(contents, &split, entry);
            split_file_deinit(&split);
        }
    }
    if (package)
        add_member(contents, xasprintf("%s/%s.dwp", entry, object->dwarf_only ? "debug" : "elf"),
                   package, NULL);
    split_units_deinit(&units);
    free(recorded);
    elf_handle_deinit(&handle);
}

static void add_image(struct bundle_contents *contents, const char *entry, const char *member,
                      const struct elf_file *image)
{
    add_member(contents, xasprintf("%s/%s", entry, member), image->path, image);
}

/* Without a build id, a file is sought under each alias's own name. */
static void add_elf_files(struct bundle_contents *contents, struct object *alias)
{
    struct object *object = object_canonical(alias);
    object_load(object, STAGE_DWARF);
    if (!object->binary)
        return;
    struct build_id id = object_true_build_id(alias);
    struct build_id recorded = object_recorded_build_id(alias);
    bool identified =
        build_id_equal(&id, &recorded) && build_id_equal(&id, &object->binary->build_id);
    char *entry = entry_name(alias, identified ? &id : &(struct build_id){0});
    bool is_vdso = identified && object->identity.kind == OBJECT_VDSO;
    size_t before = contents->members.count;
    add_image(contents, entry, is_vdso ? "vdso" : "elf", object->binary);
    const struct elf_file *debug = object->dwarf_only ?: object->debug;
    if (debug) {
        free(entry);
        entry = entry_name(alias, &object->binary->build_id);
        add_image(contents, entry, "debug", debug);
    }
    if (object->has_dwarf && contents->members.count > before)
        add_split_units(contents, object, entry);
    free(entry);
    if (object->alternate) {
        entry = entry_name(object, &object->alternate->build_id);
        add_image(contents, entry, "debug", object->alternate);
        free(entry);
    }
}

/* The running kernel's list, if it was needed at all, also has the modules where they were. */
static void add_kallsyms(struct bundle_contents *contents, struct objects *objects)
{
    pthread_mutex_lock(&objects->kallsyms_lock);
    const char *path = objects->live_kallsyms.path ?: objects->saved_kallsyms.path;
    pthread_mutex_unlock(&objects->kallsyms_lock);
    if (!path)
        return;
    add_member(contents, xstrdup("kallsyms"), path, NULL);
    uint32_t known = string_pool_find(&contents->names, "kallsyms");
    if (known != NO_ID)
        contents->members.items[known].path = path;
}

void bundle_add_object(struct bundle_contents *contents, struct object *alias)
{
    struct object *object = object_canonical(alias);
    const struct object_status *status = object_status(object);
    /* By the recorded PID, whatever a container called the file. */
    int32_t pid = alias->identity.pid;
    if (object->jit_bytes)
        add_member(contents,
                   object->jitdump.codes.count ? xasprintf("jit-%d.dump", pid)
                                               : xasprintf("perf-%d.map", pid),
                   status->path, NULL);
    if (object_in_kernel(object))
        add_kallsyms(contents, object->registry);
    add_elf_files(contents, alias);
}

bool bundle_add_source(struct bundle_contents *contents, struct object *object, const char *file)
{
    char *path = object_source_path(object, file);
    bool added = add_member(contents, bundle_source_name(file), path, NULL);
    free(path);
    return added;
}

void bundle_contents_deinit(struct bundle_contents *contents)
{
    vec_deinit(&contents->members);
    string_pool_deinit(&contents->names);
    string_pool_deinit(&contents->paths);
}
