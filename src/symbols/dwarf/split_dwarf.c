#include "symbols/dwarf/split_dwarf.h"

#include "symbols/dwarf/elf_handle.h"

#include <dwarf.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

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

bool split_file_init(struct split_file *file, const char *holder, Dwarf_Die *skeleton)
{
    const char *name = die_string(
        skeleton, dwarf_hasattr(skeleton, DW_AT_dwo_name) ? DW_AT_dwo_name : DW_AT_GNU_dwo_name);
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

bool split_unit_root(const char *holder, Dwarf_Die *skeleton, Dwarf_Die *root)
{
    struct split_file file;
    if (!split_file_init(&file, holder, skeleton))
        return false;
    char *package = xasprintf("%s.dwp", holder); /* newer versions of libdw try this first */
    bool safe = is_harmless(package);
    for (size_t i = 0; i < SPLIT_PLACES; i++)
        safe = safe && is_harmless(file.paths[i]);
    free(package);
    split_file_deinit(&file);
    return safe && !dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, root, NULL, NULL, NULL) &&
           root->addr && !dwarf_has_alternate_link(dwarf_cu_getdwarf(root->cu));
}
