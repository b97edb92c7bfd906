#include "base/text.h"
#include "symbols/objects/family.h"
#include "symbols/objects/object_private.h"
#include "symbols/objects/supplied.h"

#include <sys/utsname.h>

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool is_anonymous(const char *path)
{
    return !strcmp(path, "//anon") || !strcmp(path, "[heap]") || starts_with(path, "[stack") ||
           starts_with(path, "/dev/zero") || starts_with(path, "/anon_hugepage") ||
           starts_with(path, "/SYSV");
}

static bool names_kernel(const char *path)
{
    return starts_with(path, "[kernel.") || starts_with(path, "[guest.kernel") ||
           starts_with(base_name(path), "vmlinux") ||
           !strcmp(path, "__entry_SYSCALL_64_trampoline");
}

/* A program may run from a memfd too, but only a build id could lead to a copy of it. */
static bool is_named_memory(const char *path)
{
    return starts_with(path, "[anon:") || starts_with(path, "[anon_shmem:") ||
           starts_with(path, "/memfd:") || starts_with(path, "/dev/ashmem");
}

enum object_kind object_kind_of_mapping(const char *path, bool in_kernel, bool executable,
                                        bool has_build_id)
{
    if (in_kernel)
        return names_kernel(path) ? OBJECT_KERNEL : OBJECT_MODULE;
    if (is_anonymous(path))
        return executable ? OBJECT_JIT : OBJECT_OTHER;
    if (executable && !has_build_id && is_named_memory(path))
        return OBJECT_JIT;
    if (starts_with(path, "[vdso"))
        return OBJECT_VDSO;
    return path[0] == '[' || !path[0] ? OBJECT_OTHER : OBJECT_FILE;
}

/* The functions down to objects_create need the registry's lock. */

static uint32_t path_id(struct objects *objects, const char *path)
{
    uint32_t id = string_pool_add(&objects->paths, path);
    if (id == objects->facts.count)
        vec_push(&objects->facts, (struct path_facts){.header_path = id, .first_object = NO_ID});
    return id;
}

static struct path_facts *facts_of(struct objects *objects, const char *path)
{
    uint32_t id = path_id(objects, path);
    return &objects->facts.items[id];
}

static const char *keep(struct objects *objects, const char *string)
{
    return string ? string_pool_get(&objects->paths, path_id(objects, string)) : NULL;
}

static const char *keep_and_free(struct objects *objects, char *string)
{
    const char *kept = keep(objects, string);
    free(string);
    return kept;
}

/* /lib/modules/6.1/snd-pcm.ko.xz is [snd_pcm]. */
static const char *module_name(struct objects *objects, const char *path)
{
    const char *name = base_name(path);
    const char *suffix = strstr(name, ".ko");
    while (suffix && suffix[3] && suffix[3] != '.')
        suffix = strstr(suffix + 1, ".ko");
    if (name[0] == '[' || !suffix)
        return keep(objects, name);
    char *bracketed = xasprintf("[%.*s]", (int)(suffix - name), name);
    for (char *dash = bracketed; (dash = strchr(dash, '-'));)
        *dash = '_';
    return keep_and_free(objects, bracketed);
}

static void name_kernel(struct objects *objects, struct object *object)
{
    const char *path = object->identity.path;
    const char *bracket = strchr(path, ']');
    bool is_guest = starts_with(path, "[guest.");
    object->reference_symbol = bracket ? bracket + 1 : "";
    if (is_guest && bracket)
        object->long_name = keep_and_free(objects, xstrndup(path, bracket + 1 - path));
    else
        object->long_name = objects->kernel_path ?: "[kernel.kallsyms]";
    object->short_name =
        strstr(object->long_name, "vmlinux") ? "[kernel.vmlinux]" : base_name(object->long_name);
    if (!is_guest && (!objects->kernel || !objects->kernel->identity.page_offset))
        objects->kernel = object;
}

static void name_object(struct objects *objects, struct object *object)
{
    const struct object_identity *identity = &object->identity;
    object->long_name = identity->path;
    object->short_name = base_name(identity->path);
    object->is_absolute = identity->kind != OBJECT_FILE && identity->kind != OBJECT_VDSO;
    if (identity->kind == OBJECT_KERNEL) {
        name_kernel(objects, object);
    } else if (identity->kind == OBJECT_MODULE) {
        object->short_name = module_name(objects, identity->path);
        uint32_t header_path = facts_of(objects, object->short_name)->header_path;
        const char *in_header = string_pool_get(&objects->paths, header_path);
        if (in_header != object->short_name)
            object->long_name = in_header;
    } else if (identity->kind == OBJECT_JIT) {
        object->long_name = keep_and_free(objects, xasprintf("/tmp/perf-%d.map", identity->pid));
        object->short_name = keep_and_free(objects, xasprintf("[JIT] tid %d", identity->pid));
    } else if (identity->kind == OBJECT_SUPPLIED) {
        object->is_absolute = false;
        object->supplied = supplied_create();
    } else if (identity->kind == OBJECT_OTHER) {
        object->is_absolute = is_anonymous(identity->path);
    }
}

static void index_build_id(struct objects *objects, const struct build_id *id, uint32_t object)
{
    if (id->size && object != NO_ID &&
        intern(&objects->build_ids, id->bytes, sizeof id->bytes) ==
            objects->object_of_build_id.count)
        vec_push(&objects->object_of_build_id, object);
}

static struct object *add_object(struct objects *objects, const struct object_identity *identity)
{
    struct object *object = NEW(struct object, 1);
    object->registry = objects;
    object->id = objects->list.count;
    object->identity = *identity;
    object->identity.path = keep(objects, identity->path);
    pthread_mutex_init(&object->lock, NULL);
    pthread_mutex_init(&object->names_lock, NULL);
    pthread_mutex_init(&object->folds_lock, NULL);
    pthread_mutex_init(&object->debug_info_lock, NULL);
    name_object(objects, object);
    if (identity->kind == OBJECT_BPF || identity->kind == OBJECT_OTHER || object->supplied)
        object->canonical = object;
    struct path_facts *facts = facts_of(objects, object->long_name);
    facts->first_object = MIN(facts->first_object, object->id);
    index_build_id(objects, identity->build_id.size ? &identity->build_id : &facts->build_id,
                   object->id);
    stable_append(&objects->list, &object, sizeof object);
    return object;
}

/* What tells one object from another, without padding. */
struct identity_key {
    uint64_t place; /* an inode, an address or a pid */
    uint64_t generation, device;
    uint32_t kind, path;
    uint8_t build_id[BUILD_ID_MAX + 4];
};

static struct identity_key key_of(struct objects *objects, const struct object_identity *identity)
{
    struct identity_key key = {.kind = identity->kind};
    if (identity->kind == OBJECT_JIT) {
        key.place = (uint32_t)identity->pid;
        return key;
    }
    key.path = path_id(objects, identity->path);
    memcpy(key.build_id, identity->build_id.bytes, MIN(identity->build_id.size, BUILD_ID_MAX));
    if (identity->kind == OBJECT_KERNEL) {
        key.place = identity->page_offset;
    } else if (identity->kind == OBJECT_MODULE || identity->kind == OBJECT_BPF) {
        key.place = identity->start;
    } else if (identity->kind == OBJECT_FILE && !identity->build_id.size) {
        key.place = identity->inode;
        key.device = (uint64_t)identity->device_major << 32 | identity->device_minor;
    }
    /* A mapping that perf found in /proc has no generation, so one counts only when it differs. */
    uint32_t id = intern_find(&objects->identities, &key, sizeof key);
    uint64_t known = id == NO_ID ? 0 : objects_at(objects, id)->identity.generation;
    if (key.device && known && identity->generation != known)
        key.generation = identity->generation;
    return key;
}

static void note_jitdump(struct objects *objects, const struct object_identity *identity)
{
    const char *name = base_name(identity->path);
    if (!starts_with(name, "jit-") || strcmp(name + 4 + strspn(name + 4, "0123456789"), ".dump"))
        return;
    if (intern_u64(&objects->jit_pids, identity->pid) == objects->jitdump_of_pid.count)
        vec_push(&objects->jitdump_of_pid, keep(objects, identity->path));
}

static void note_mapping(struct object *object, const struct object_identity *identity)
{
    for (size_t i = 0; i < ARRAY_SIZE(object->mappings); i++) {
        struct file_mapping *mapping = &object->mappings[i];
        if (!mapping->size)
            *mapping = (struct file_mapping){identity->page_offset, identity->size};
        if (mapping->page_offset == identity->page_offset && mapping->size == identity->size)
            break;
    }
}

static struct object *find_or_add(struct objects *objects, struct object_identity identity)
{
    if (identity.kind == OBJECT_KERNEL && identity.path[0] != '[' && objects->kernel)
        return objects->kernel;
    /* `perf inject -B` leaves the reference symbol out. The mapping still starts at it. */
    if (identity.kind == OBJECT_KERNEL && !identity.page_offset && identity.start &&
        (!strcmp(identity.path, "[kernel.kallsyms]") || identity.path[0] == '/')) {
        if (objects->kernel && objects->kernel->identity.page_offset == identity.start)
            return objects->kernel;
        identity.page_offset = identity.start;
    }
    /* Every vdso is mapped under one name, but the header tells that of 32-bit programs apart. */
    if (identity.kind == OBJECT_VDSO && identity.start <= UINT32_MAX &&
        facts_of(objects, "[vdso32]")->build_id.size)
        identity.path = "[vdso32]";
    if (identity.kind == OBJECT_FILE)
        note_jitdump(objects, &identity);
    struct identity_key key = key_of(objects, &identity);
    uint32_t id = intern(&objects->identities, &key, sizeof key);
    struct object *object =
        id < objects->list.count ? objects_at(objects, id) : add_object(objects, &identity);
    note_mapping(object, &identity);
    return object;
}

static void list_caches(struct objects *objects)
{
    const struct symbol_options *options = &objects->options;
    const char *named = options->buildid_dir ?: getenv("PERF_BUILDID_DIR");
    const char *home = options->symfs ?: getenv("HOME");
    if (options->bundle_dir)
        vec_push(&objects->caches, xstrdup(options->bundle_dir));
    if (named)
        vec_push(&objects->caches, xstrdup(named));
    if (home && (!named || options->symfs))
        vec_push(&objects->caches, xasprintf("%s/.debug", home));
}

struct objects *objects_create(const struct symbol_options *options,
                               const struct recorded_host *host)
{
    struct objects *objects = NEW(struct objects, 1);
    pthread_mutex_init(&objects->lock, NULL);
    pthread_mutex_init(&objects->kallsyms_lock, NULL);
    objects->family = family_create(objects);
    objects->options = *options;
    if (options->symfs && (!*options->symfs || !strcmp(options->symfs, "/")))
        objects->options.symfs = NULL;
    objects->host = *host;
    objects->host.arch = keep(objects, host->arch ?: "");
    objects->host.kernel_release = keep(objects, host->kernel_release ?: "");
    objects->host.hostname = keep(objects, host->hostname ?: "");
    objects->host.folder = keep(objects, host->folder);
    objects->host.side_folder = keep(objects, host->side_folder);
    objects->host.kcore_dir = keep(objects, host->kcore_dir);
    /* A recording whose recorder was killed names no host; it is most likely ours. */
    struct utsname here;
    objects->recorded_here =
        !objects->options.symfs && !uname(&here) &&
        (!*objects->host.hostname || !strcmp(objects->host.hostname, here.nodename));
    list_caches(objects);
    return objects;
}

static void free_registry(struct objects *objects)
{
    for (uint32_t id = 0; id < objects_count(objects); id++)
        object_destroy(objects_at(objects, id));
    vec_each (cache, &objects->caches)
        free(*cache);
    vec_deinit(&objects->caches);
    stable_deinit(&objects->list);
    string_pool_deinit(&objects->paths);
    stored_names_deinit(&objects->stored_names);
    vec_deinit(&objects->facts);
    intern_deinit(&objects->identities);
    intern_deinit(&objects->build_ids);
    intern_deinit(&objects->jit_pids);
    intern_deinit(&objects->bpf_starts);
    vec_deinit(&objects->bpf_codes);
    vec_deinit(&objects->object_of_build_id);
    vec_deinit(&objects->jitdump_of_pid);
    kallsyms_file_deinit(&objects->saved_kallsyms);
    kallsyms_file_deinit(&objects->live_kallsyms);
    pthread_mutex_destroy(&objects->lock);
    pthread_mutex_destroy(&objects->kallsyms_lock);
    free(objects);
}

const struct symbol_options *objects_options_of(const struct object *object)
{
    return &object->registry->options;
}

void objects_destroy(struct objects *objects)
{
    struct family *family = objects ? objects->family : NULL;
    if (!family || --family->living)
        return;
    vec_each (registry, &family->registries)
        free_registry(*registry);
    family_destroy(family);
}

static void note_for_path(struct objects *objects, const char *path, const struct build_id *id)
{
    struct path_facts *facts = facts_of(objects, path);
    facts->ambiguous |= facts->build_id.size && !build_id_equal(&facts->build_id, id);
    facts->build_id = facts->ambiguous ? (struct build_id){0} : *id;
    index_build_id(objects, id, facts->first_object);
}

void objects_note_build_id(struct objects *objects, const char *path, const struct build_id *id,
                           bool is_kernel)
{
    pthread_mutex_lock(&objects->lock);
    const char *name = is_kernel ? module_name(objects, path) : NULL;
    if (id->size)
        note_for_path(objects, path, id);
    if (name && name[0] == '[' && !names_kernel(name)) {
        uint32_t header_path = path_id(objects, path);
        facts_of(objects, name)->header_path = header_path;
    } else if (name && id->size && !starts_with(name, "[guest.") && !objects->kernel_path &&
               !starts_with(name, "bpf_")) {
        objects->kernel_path = keep(objects, path);
        note_for_path(objects, "[kernel.kallsyms]", id);
    }
    pthread_mutex_unlock(&objects->lock);
}

struct object *objects_get(struct objects *objects, const struct object_identity *identity)
{
    pthread_mutex_lock(&objects->lock);
    struct object *object = find_or_add(objects, *identity);
    pthread_mutex_unlock(&objects->lock);
    return object;
}

struct object *objects_get_jit(struct objects *objects, int32_t pid)
{
    return objects_get(objects,
                       &(struct object_identity){.kind = OBJECT_JIT, .path = "//anon", .pid = pid});
}

struct object *objects_get_ksymbol(struct objects *objects, const char *name, uint64_t start,
                                   uint64_t size)
{
    return objects_get(
        objects,
        &(struct object_identity){.kind = OBJECT_BPF, .path = name, .start = start, .size = size});
}

void objects_note_bpf_code(struct objects *objects, uint64_t start, const void *code, size_t size)
{
    pthread_mutex_lock(&objects->lock);
    if (code && intern_u64(&objects->bpf_starts, start) == objects->bpf_codes.count)
        vec_push(&objects->bpf_codes, (struct bpf_code){code, size});
    pthread_mutex_unlock(&objects->lock);
}

struct object *objects_host_kernel(struct objects *objects)
{
    pthread_mutex_lock(&objects->lock);
    struct object *kernel = objects->kernel;
    pthread_mutex_unlock(&objects->lock);
    return kernel;
}

struct bpf_code objects_bpf_code(struct objects *objects, uint64_t start)
{
    pthread_mutex_lock(&objects->lock);
    uint32_t id = intern_find_u64(&objects->bpf_starts, start);
    struct bpf_code code = id == NO_ID ? (struct bpf_code){0} : objects->bpf_codes.items[id];
    pthread_mutex_unlock(&objects->lock);
    return code;
}

uint32_t objects_count(const struct objects *objects)
{
    return objects->list.count;
}

struct object *objects_at(const struct objects *objects, uint32_t id)
{
    return *(struct object **)stable_at(&objects->list, id, sizeof(struct object *));
}

struct object *objects_find_by_build_id(struct objects *objects, const struct build_id *id)
{
    pthread_mutex_lock(&objects->lock);
    uint32_t known = intern_find(&objects->build_ids, id->bytes, sizeof id->bytes);
    struct object *object =
        known == NO_ID ? NULL : objects_at(objects, objects->object_of_build_id.items[known]);
    pthread_mutex_unlock(&objects->lock);
    return object;
}

const char *objects_jitdump_path(struct objects *objects, int32_t pid)
{
    pthread_mutex_lock(&objects->lock);
    uint32_t id = intern_find_u64(&objects->jit_pids, pid);
    const char *path = id == NO_ID ? NULL : objects->jitdump_of_pid.items[id];
    pthread_mutex_unlock(&objects->lock);
    return path;
}

struct build_id object_recorded_build_id(const struct object *object)
{
    if (object->identity.build_id.size)
        return object->identity.build_id;
    struct objects *objects = object->registry;
    pthread_mutex_lock(&objects->lock);
    struct build_id id = facts_of(objects, object->long_name)->build_id;
    pthread_mutex_unlock(&objects->lock);
    return id;
}
