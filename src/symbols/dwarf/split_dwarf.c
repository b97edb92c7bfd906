#include "symbols/dwarf/split_dwarf.h"

#include <dwarf.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum { LONGEST_DESCRIPTOR_PATH = 32 };

static char *path_beside(const char *holder, const char *folder, const char *name)
{
    const char *slash = strrchr(holder, '/');
    if (*name == '/')
        return xstrdup(name);
    if (*folder == '/')
        return xasprintf("%s/%s", folder, name);
    return xasprintf("%.*s%s%s%s", slash ? (int)(slash + 1 - holder) : 0, holder, folder,
                     *folder ? "/" : "", name);
}

static const char *split_name(Dwarf_Die *skeleton)
{
    return die_string(skeleton, DW_AT_dwo_name) ?: die_string(skeleton, DW_AT_GNU_dwo_name);
}

bool split_file_init(struct split_file *file, const char *holder, Dwarf_Die *skeleton)
{
    const char *name = split_name(skeleton);
    if (!name)
        return false;
    const char *build_folder = die_string(skeleton, DW_AT_comp_dir) ?: "";
    *file = (struct split_file){
        name, {path_beside(holder, "", name), path_beside(holder, build_folder, name)}};
    return true;
}

void split_file_deinit(struct split_file *file)
{
    for (size_t i = 0; i < SPLIT_PLACES; i++)
        free(file->paths[i]);
}

static bool is_harmless(const char *path)
{
    if (access(path, R_OK))
        return true;
    struct elf_file *file = elf_file_open(path);
    bool harmless = file || errno == ENOEXEC;
    elf_file_destroy(file);
    return harmless;
}

void split_units_init(struct split_units *units, const char *holder, const char *recorded_path)
{
    *units = (struct split_units){.holder = realpath(holder, NULL) ?: xstrdup(holder)};
    units->package_paths[0] = xasprintf("%s.dwp", units->holder);
    units->package_paths[1] = xasprintf("%s.dwp", recorded_path);
}

void split_units_deinit(struct split_units *units)
{
    for (size_t i = 0; i < ARRAY_SIZE(units->packages); i++) {
        package_destroy(units->packages[i]);
        free(units->package_paths[i]);
    }
    free(units->holder);
    free(units->strings);
}

/* A unit's id is a hash of its contents, so a stale package has none that fits. -1 for none. */
static int find_package(struct split_units *units, Dwarf_Die *skeleton)
{
    uint64_t id;
    if (dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL))
        return -1;
    for (; units->packages_sought < ARRAY_SIZE(units->packages) &&
           !(units->packages[0] && package_has_unit(units->packages[0], id));
         units->packages_sought++)
        units->packages[units->packages_sought] =
            package_open(units->package_paths[units->packages_sought]);
    for (int i = 0; i < (int)ARRAY_SIZE(units->packages); i++)
        if (units->packages[i] && package_has_unit(units->packages[i], id))
            return i;
    return -1;
}

const char *split_units_package(struct split_units *units, Dwarf_Die *skeleton)
{
    int index = find_package(units, skeleton);
    return index < 0 ? NULL : units->package_paths[index];
}

static bool join(Dwarf_Die *skeleton, Dwarf_Die *root)
{
    return !dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, root, NULL, NULL, NULL) && root->addr &&
           !dwarf_has_alternate_link(dwarf_cu_getdwarf(root->cu));
}

/* The skeleton's name for its file, where a longer one can be written; or NULL. */
static char *writable_name(struct split_units *units, Dwarf_Die *skeleton)
{
    Elf_Data *strings = elf_debug_data(dwarf_getelf(dwarf_cu_getdwarf(skeleton->cu)), "str");
    if (strings && !units->strings) {
        units->strings_size = strings->d_size;
        units->strings = NEW(char, strings->d_size + LONGEST_DESCRIPTOR_PATH);
        strings->d_buf = memcpy(units->strings, strings->d_buf, strings->d_size);
        strings->d_size += LONGEST_DESCRIPTOR_PATH;
    }
    uintptr_t place = (uintptr_t)split_name(skeleton) - (uintptr_t)units->strings;
    return place < units->strings_size ? units->strings + place : NULL;
}

/* libdw joins a skeleton only with a file that it has opened itself, by the skeleton's name for it.
 * For that moment, the name is the path of a descriptor. */
static bool join_packed(struct split_units *units, struct package *package, Dwarf_Die *skeleton,
                        Dwarf_Die *root)
{
    uint64_t id;
    uint8_t offset_size;
    dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, &offset_size);
    char *name = writable_name(units, skeleton);
    int fd = name ? package_extract(package, id, offset_size) : -1;
    if (fd < 0)
        return false;
    char saved[LONGEST_DESCRIPTOR_PATH];
    memcpy(saved, name, sizeof saved);
    snprintf(name, sizeof saved, "/proc/self/fd/%d", fd);
    bool joined = join(skeleton, root);
    memcpy(name, saved, sizeof saved);
    close(fd);
    return joined;
}

bool split_unit_root(struct split_units *units, Dwarf_Die *skeleton, Dwarf_Die *root)
{
    /* Newer versions of libdw try this package first. */
    if (!is_harmless(units->package_paths[0]))
        return false;
    int index = find_package(units, skeleton);
    if (index >= 0)
        return join_packed(units, units->packages[index], skeleton, root);
    struct split_file file;
    if (!split_file_init(&file, units->holder, skeleton))
        return false;
    bool safe = true;
    for (size_t i = 0; i < SPLIT_PLACES; i++)
        safe = safe && is_harmless(file.paths[i]);
    split_file_deinit(&file);
    return safe && join(skeleton, root);
}
