#include "symbols/objects/search.h"

#include "base/text.h"
#include "symbols/objects/bundle_layout.h"
#include "symbols/objects/debuginfod.h"
#include "symbols/objects/provenance.h"

#include <errno.h>
#include <libgen.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

const char *symfs_of(const struct object *object)
{
    return object->registry->options.symfs ?: "";
}

static const struct object *alias_of(const struct search *search)
{
    return search->alias ?: search->object;
}

char *cache_entry_path(const char *cache, const struct build_id *id)
{
    char hex[BUILD_ID_TEXT_SIZE];
    build_id_format(id, hex);
    return xasprintf("%s/.build-id/%.2s/%s", cache, hex, hex + 2);
}

static bool passes_check(struct search *search, const struct elf_file *file)
{
    char wanted[BUILD_ID_TEXT_SIZE];
    char found[BUILD_ID_TEXT_SIZE];
    const char *objection = NULL;
    if (search->required_id.size) {
        if (build_id_equal(&search->required_id, &file->build_id))
            return true;
    } else if (!search->objection || !(objection = search->objection(search, file))) {
        return true;
    }
    if (search->failure.state == OBJECT_MISMATCH)
        return false;
    if (objection)
        object_set_status(search->object, &search->failure, OBJECT_MISMATCH, file->path, "%s",
                          objection);
    else
        object_set_status(search->object, &search->failure, OBJECT_MISMATCH, file->path,
                          "its build id is %s, not %s",
                          file->build_id.size ? build_id_format(&file->build_id, found) : "absent",
                          build_id_format(&search->required_id, wanted));
    return false;
}

static void consider(struct search *search, struct elf_file *file)
{
    bool useful = !search->is_useful || search->is_useful(file);
    if (useful && passes_check(search, file))
        search->found = file;
    else if (useful && !search->doubtful)
        search->doubtful = file;
    else
        elf_file_destroy(file);
}

static const char *why_unreadable(int cause)
{
    if (cause == ENOEXEC)
        return "it is not a valid ELF file";
    if (cause == ENOMEM)
        return "there is no room to map it; raise `ulimit -v`";
    if (cause == EFBIG)
        return "its sections overlap, or unpack to more than the limit";
    return cause == ENXIO || cause == EISDIR ? "it is not a regular file" : strerror(cause);
}

void search_try(struct search *search, const char *path_format, ...)
{
    if (search->found)
        return;
    struct text path = {0};
    va_list arguments;
    va_start(arguments, path_format);
    text_vprintf(&path, path_format, arguments);
    va_end(arguments);
    struct elf_file *file = elf_file_open(text_string(&path));
    int cause = errno;
    if (file)
        consider(search, file);
    else if (cause != ENOENT && cause != ENOTDIR && search->failure.state == OBJECT_FINE)
        object_set_status(search->object, &search->failure, OBJECT_UNREADABLE, path.bytes, "%s",
                          why_unreadable(cause));
    text_deinit(&path);
}

void search_caches(struct search *search, const char *member)
{
    if (!search->required_id.size || search->found)
        return;
    vec_each (cache, &alias_of(search)->registry->caches) {
        char *entry = cache_entry_path(*cache, &search->required_id);
        struct stat status;
        /* In the older layout the entry is the binary itself. */
        if (!search->found && !stat(entry, &status)) {
            if (S_ISDIR(status.st_mode))
                search_try(search, "%s/%s", entry, member);
            else
                search_try(search, "%s", entry);
        }
        free(entry);
    }
}

void search_unidentified(struct search *search, const char *member)
{
    const char *bundle = alias_of(search)->registry->options.bundle_dir;
    if (!bundle)
        return;
    struct search unchecked = {.object = search->object, .is_useful = search->is_useful};
    char *name = bundle_unidentified_name(alias_of(search));
    if (!search->found) {
        search_try(&unchecked, "%s/%s/%s", bundle, name, member);
        search->found = unchecked.found;
    }
    free(name);
}

bool is_bundled_without_id(const struct object *object)
{
    const char *bundle = object->registry->options.bundle_dir;
    if (!bundle)
        return false;
    char *name = bundle_unidentified_name(object);
    char *path = xasprintf("%s/%s/elf", bundle, name);
    bool is_there = !access(path, F_OK);
    free(path);
    free(name);
    return is_there;
}

void search_debug_tree(struct search *search)
{
    if (!search->required_id.size)
        return;
    char *entry = cache_entry_path("/usr/lib/debug", &search->required_id);
    search_try(search, "%s%s.debug", symfs_of(search->object), entry);
    free(entry);
}

void search_debuginfod(struct search *search, bool want_debug_file)
{
    if (search->found || !search->required_id.size)
        return;
    char *path =
        debuginfod_fetch(want_debug_file ? FETCH_DEBUG_FILE : FETCH_BINARY, &search->required_id,
                         NULL, search->object->registry->options.announce_downloads);
    if (path)
        search_try(search, "%s", path);
    free(path);
}

struct elf_file *search_result(struct search *search)
{
    if (!search->found && search->object->registry->options.skip_identity_check)
        return search->doubtful;
    elf_file_destroy(search->doubtful);
    return search->found;
}

/* A debug file's offsets are not the binary's. Its code is placed by the recorded mapping that
 * has the same size. */
static void place_code_by_mappings(struct object *object, const struct object *alias)
{
    struct file_mapping mappings[ARRAY_SIZE(object->mappings)];
    pthread_mutex_lock(&alias->registry->lock);
    memcpy(mappings, alias->mappings, sizeof mappings);
    pthread_mutex_unlock(&alias->registry->lock);
    GElf_Phdr code;
    for (int i = 0; !object->layout.count && gelf_getphdr(object->binary->elf, i, &code); i++) {
        if (code.p_type != PT_LOAD || !(code.p_flags & PF_X))
            continue;
        for (uint64_t page = 4096; page <= 65536; page *= 4) {
            uint64_t lead = code.p_vaddr % page;
            for (size_t m = 0; m < ARRAY_SIZE(mappings) && !object->layout.count; m++)
                if (mappings[m].size == roundup(lead + code.p_memsz, page))
                    vec_push(&object->layout,
                             (struct segment){code.p_vaddr, mappings[m].page_offset + lead, 0,
                                              code.p_memsz});
        }
    }
}

void search_settle_binary(struct search *search)
{
    struct object *object = search->object;
    object->binary = search_result(search);
    if (object->binary && !object->is_absolute && !object->binary->has_code) {
        for (const struct object *alias = object; alias; alias = alias->next_alias)
            place_code_by_mappings(object, alias);
        if (!object->layout.count) {
            elf_file_destroy(object->binary);
            object->binary = NULL;
        }
    } else if (object->binary) {
        elf_file_layout(object->binary, &object->layout);
    }
    if (object->binary)
        object->binary_status = (struct object_status){.path = object->binary->path, .reason = ""};
    else if (search->failure.state != OBJECT_FINE)
        object->binary_status = search->failure;
    else
        object_set_status(object, &object->binary_status, OBJECT_MISSING, NULL,
                          "no such file was found");
}

char *path_on_disk(const struct object *object)
{
    static const char mark[] = " (deleted)";
    const char *path = object->long_name;
    size_t length = strlen(path);
    if (length > strlen(mark) && !strcmp(path + length - strlen(mark), mark))
        length -= strlen(mark);
    return xstrndup(path, length);
}

char *path_under_symfs(const struct object *object)
{
    char *path = path_on_disk(object);
    const char *symfs = symfs_of(object);
    char *joined = xasprintf("%s%s%s", symfs, *symfs && *path != '/' ? "/" : "", path);
    free(path);
    return joined;
}

uint64_t size_at_path(const struct object *object)
{
    char *path = path_under_symfs(object);
    struct stat status;
    uint64_t size = stat(path, &status) ? 0 : status.st_size;
    free(path);
    return size;
}

struct build_id trusted_build_id(const struct object *object)
{
    struct build_id id = object_recorded_build_id(object);
    char *path = path_on_disk(object);
    if (object->identity.kind == OBJECT_FILE && provenance_taints_build_id(object, path, &id))
        id = (struct build_id){0};
    free(path);
    return id;
}

static const char *object_to_history(const struct search *search, const struct elf_file *file)
{
    return provenance_objection(alias_of(search), file);
}

static const char *object_to_other_inode(const struct search *search, const struct elf_file *file)
{
    return provenance_same_inode(alias_of(search), file) ? object_to_history(search, file)
                                                         : "it is another file";
}

static void search_file(struct search *search)
{
    const struct object *object = alias_of(search);
    const struct objects *objects = object->registry;
    char *path = path_on_disk(object);
    search->required_id = trusted_build_id(object);
    search_caches(search, "elf");
    search->objection = object_to_history;
    char *rooted = path_under_symfs(object);
    search_try(search, "%s", rooted);
    free(rooted);
    if (objects->recorded_here && object->identity.pid > 0) {
        /* The pid may belong to another process by now, so its files say nothing against ours. */
        struct object_status failure = search->failure;
        search->objection = object_to_other_inode;
        search_try(search, "/proc/%d/root%s", object->identity.pid, path);
        search->failure = failure;
    }
    if (search->required_id.size && objects->host.folder && !*symfs_of(object)) {
        struct object_status failure = search->failure;
        search_try(search, "%s/%s", objects->host.folder, basename(path));
        search->failure = failure;
    }
    free(path);
}

static void search_vdso(struct search *search)
{
    const struct object *object = alias_of(search);
    search_caches(search, "vdso");
    uintptr_t address = getauxval(AT_SYSINFO_EHDR);
    bool same_width = (object->identity.start > UINT32_MAX) == (address > UINT32_MAX);
    if (search->found || !address || *symfs_of(object) ||
        !(search->required_id.size || (same_width && kernel_is_running(object->registry))))
        return;
    const ElfW(Ehdr) *ours = (const void *)address;
    size_t size = ours->e_shoff + (size_t)ours->e_shnum * ours->e_shentsize;
    struct elf_file *file = elf_file_from_memory(memcpy(xmalloc(size), ours, size), size, "[vdso]");
    if (file && search->required_id.size && !build_id_equal(&file->build_id, &search->required_id))
        elf_file_destroy(file);
    else if (file)
        consider(search, file);
}

static void search_module(struct search *search)
{
    const struct object *object = alias_of(search);
    const char *path = object->long_name;
    search_caches(search, "elf");
    if (*path != '/' ||
        !(search->required_id.size || *symfs_of(object) || kernel_is_running(object->registry)))
        return;
    static const char *const suffixes[] = {"", ".xz", ".zst", ".gz"};
    for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
        search_try(search, "%s%s%s", symfs_of(object), path, suffixes[i]);
}

static void search_binary(struct search *search, const struct object *alias)
{
    search->alias = alias;
    search->required_id = object_recorded_build_id(alias);
    search_unidentified(search, "elf");
    if (alias->identity.kind == OBJECT_VDSO)
        search_vdso(search);
    else if (alias->identity.kind == OBJECT_MODULE)
        search_module(search);
    else
        search_file(search);
}

struct elf_file *peek_at_binary(struct object *object)
{
    struct search search = {.object = object};
    pthread_mutex_lock(&object->lock);
    search_binary(&search, object);
    pthread_mutex_unlock(&object->lock);
    return search_result(&search);
}

void find_binary(struct object *object)
{
    struct search search = {.object = object};
    for (const struct object *alias = object; alias && !search.found; alias = alias->next_alias)
        search_binary(&search, alias);
    search.alias = NULL;
    search_debuginfod(&search, false);
    search_caches(&search, "debug");
    search_debug_tree(&search);
    search_debuginfod(&search, true);
    search_settle_binary(&search);
}
