/* Which object is canonical must not depend on which one a worker met first, and files that no
 * sample touches should stay closed. So objects are sorted into lookalikes by what is cheap to
 * know, and a question about one settles all of its lookalikes, in order. */
#include "symbols/objects/canonical.h"

#include "symbols/objects/family.h"
#include "symbols/objects/search.h"

enum evidence {
    BY_BUILD_ID,
    BY_KIND,
    BY_SIZE,
    BY_FOUND_ID,
    BY_CONTENTS,
    BY_JIT_FILES,
    BY_PLACE,
};

/* A look, or the identity of a binary. It has no padding. */
struct mark {
    uint64_t words[5];
    uint8_t build_id[BUILD_ID_MAX];
    uint16_t kind, evidence;
};

struct family *family_create(struct objects *first)
{
    struct family *family = NEW(struct family, 1);
    pthread_mutex_init(&family->lock, NULL);
    vec_push(&family->registries, first);
    family->living = 1;
    return family;
}

void family_destroy(struct family *family)
{
    vec_each (group, &family->lookalikes) {
        vec_deinit(&(*group)->members);
        free(*group);
    }
    vec_deinit(&family->lookalikes);
    vec_deinit(&family->registries);
    vec_deinit(&family->unmeasured);
    vec_deinit(&family->last_alias);
    vec_deinit(&family->hashes);
    intern_deinit(&family->looks);
    intern_deinit(&family->binaries);
    intern_deinit(&family->hashed_files);
    pthread_mutex_destroy(&family->lock);
    free(family);
}

void objects_join(struct objects *objects, struct objects *earlier)
{
    family_destroy(objects->family);
    struct family *family = objects->family = earlier->family;
    pthread_mutex_lock(&family->lock);
    vec_push(&family->registries, objects);
    family->living++;
    pthread_mutex_unlock(&family->lock);
}

/* The functions down to object_canonical need the family's lock. */

static struct mark mark_of(const struct object *object, enum evidence evidence, struct build_id id)
{
    struct mark mark = {.kind = object->identity.kind, .evidence = evidence};
    memcpy(mark.build_id, id.bytes, sizeof mark.build_id);
    return mark;
}

static struct mark plain_mark(const struct object *object, enum evidence evidence, uint64_t word)
{
    return (struct mark){{word}, .kind = object->identity.kind, .evidence = evidence};
}

static uint64_t hash_string(const char *string)
{
    return hash_bytes(string, strlen(string));
}

static void add_lookalike(struct family *family, struct object *object, struct mark look)
{
    uint32_t id = intern(&family->looks, &look, sizeof look);
    if (id == family->lookalikes.count)
        vec_push(&family->lookalikes, NEW(struct lookalikes, 1));
    object->lookalikes = family->lookalikes.items[id];
    vec_push(&object->lookalikes->members, object);
}

static void sort_new_objects(struct family *family)
{
    vec_each (registry, &family->registries) {
        for (struct objects *objects = *registry; objects->sorted < objects_count(objects);) {
            struct object *object = objects_at(objects, objects->sorted++);
            enum object_kind kind = object->identity.kind;
            struct build_id id = object_recorded_build_id(object);
            if (object->canonical)
                continue;
            if (id.size && kind != OBJECT_JIT)
                add_lookalike(family, object, mark_of(object, BY_BUILD_ID, id));
            else if (kind == OBJECT_FILE)
                vec_push(&family->unmeasured, object);
            else
                add_lookalike(family, object, plain_mark(object, BY_KIND, 0));
        }
    }
}

static void measure_files(struct family *family)
{
    vec_each (object, &family->unmeasured)
        add_lookalike(family, *object, plain_mark(*object, BY_SIZE, size_at_path(*object)));
    family->unmeasured.count = 0;
}

/* Makes OBJECT the binary's canonical object, or else its last alias. */
static void assign(struct family *family, struct object *object, struct mark binary)
{
    uint32_t id = intern(&family->binaries, &binary, sizeof binary);
    object->first_alias = object;
    if (id == family->last_alias.count) {
        vec_push(&family->last_alias, object);
        return;
    }
    struct object *last = family->last_alias.items[id];
    struct object *first = object->first_alias = last->first_alias;
    if (object->identity.kind == OBJECT_KERNEL)
        object->shift = first->identity.page_offset - object->identity.page_offset;
    else if (object->identity.kind == OBJECT_MODULE)
        object->shift = first->identity.start - object->identity.start;
    last->next_alias = family->last_alias.items[id] = object;
}

/* Kernels that are named in different ways stay apart, and so do those whose patched code was
 * saved with the recording. */
static struct mark kernel_mark(const struct object *kernel, struct build_id id)
{
    const struct objects *objects = kernel->registry;
    struct mark mark = mark_of(kernel, BY_BUILD_ID, id);
    bool is_host = kernel == objects_host_kernel(kernel->registry);
    mark.words[0] = hash_string(kernel->reference_symbol);
    mark.words[1] = is_host * 2 + !kernel->identity.page_offset;
    if (objects->host.kcore_dir || (!id.size && !is_host)) {
        mark.words[2] = (uintptr_t)objects;
    } else if (!id.size) {
        mark.words[2] = hash_step(hash_string(objects->host.hostname), kernel->identity.size);
        mark.words[3] = hash_string(objects->host.kernel_release);
        mark.words[4] = kernel->identity.page_offset;
    }
    return mark;
}

/* `perf inject --jit` may give one build id to all files with the same code, whatever their
 * functions are called. */
static bool is_injected(const struct object *object)
{
    return !strncmp(object->short_name, "jitted-", strlen("jitted-"));
}

static void assign_by_recorded_ids(struct family *family, struct lookalikes *group)
{
    for (; group->trusted_checked < group->members.count; group->trusted_checked++) {
        struct object *object = group->members.items[group->trusted_checked];
        struct build_id id = object_recorded_build_id(object);
        if (object->identity.kind == OBJECT_KERNEL)
            assign(family, object, kernel_mark(object, id));
        else if (id.size && object->identity.kind != OBJECT_JIT && !is_injected(object) &&
                 !is_bundled_without_id(object) && trusted_build_id(object).size)
            assign(family, object, mark_of(object, BY_BUILD_ID, id));
    }
}

static uint64_t hash_contents(struct family *family, const struct elf_file *file)
{
    uint64_t key[] = {file->status.st_dev, file->status.st_ino};
    uint32_t id = intern(&family->hashed_files, key, sizeof key);
    if (id == family->hashes.count)
        vec_push(&family->hashes, hash_step(hash_bytes(file->bytes, file->size), file->size));
    return family->hashes.items[id];
}

/* Whether a recording has given that build id to another object, whose file is there too. */
static bool is_recorded_and_found(struct family *family, struct mark binary)
{
    uint32_t look = intern_find(&family->looks, &binary, sizeof binary);
    if (look == NO_ID)
        return false;
    assign_by_recorded_ids(family, family->lookalikes.items[look]);
    uint32_t id = intern_find(&family->binaries, &binary, sizeof binary);
    if (id == NO_ID)
        return false;
    struct object *first = family->last_alias.items[id]->first_alias;
    object_load(first, STAGE_BINARY);
    return first->binary && first->binary->has_code;
}

static struct mark mark_of_file(struct family *family, const struct object *object,
                                const struct elf_file *file)
{
    struct mark mark = mark_of(object, BY_BUILD_ID, file->build_id);
    if (file->build_id.size && !is_injected(object)) {
        if (is_recorded_and_found(family, mark))
            return mark;
        mark.evidence = BY_FOUND_ID;
    } else {
        mark.evidence = BY_CONTENTS;
        mark.words[1] = object->lookalikes->members.count > 1 ? hash_contents(family, file) : 0;
    }
    mark.words[0] = (uintptr_t)object->lookalikes;
    return mark;
}

/* For a module that only kallsyms can name. */
static struct mark module_mark(const struct object *module)
{
    const struct object *kernel = objects_host_kernel(module->registry);
    struct mark mark = plain_mark(module, BY_PLACE, hash_string(module->short_name));
    mark.words[1] = kernel ? (uintptr_t)kernel->first_alias : (uintptr_t)module->registry;
    mark.words[2] = module->identity.start;
    mark.words[3] = module->identity.size;
    return mark;
}

static void assign_by_files(struct family *family, struct object *object)
{
    struct mark mark = plain_mark(object, BY_JIT_FILES, 0);
    struct elf_file *file = object->identity.kind == OBJECT_JIT ? NULL : peek_at_binary(object);
    if (file)
        assign(family, object, mark_of_file(family, object, file));
    else if (object->identity.kind == OBJECT_MODULE)
        assign(family, object, module_mark(object));
    else if (object->identity.kind == OBJECT_JIT && jit_identify(object, mark.words))
        assign(family, object, mark);
    else
        object->first_alias = object;
    elf_file_destroy(file);
}

static void settle(struct family *family, struct lookalikes *group)
{
    assign_by_recorded_ids(family, group);
    for (; group->settled < group->members.count; group->settled++) {
        struct object *object = group->members.items[group->settled];
        struct object *kernel = objects_host_kernel(object->registry);
        if (object->identity.kind == OBJECT_MODULE && kernel && kernel->lookalikes)
            settle(family, kernel->lookalikes);
        if (!object->first_alias)
            assign_by_files(family, object);
    }
}

struct object *object_canonical(struct object *object)
{
    struct object *known = atomic_load_explicit(&object->canonical, memory_order_acquire);
    if (known)
        return known;
    struct family *family = object->registry->family;
    pthread_mutex_lock(&family->lock);
    sort_new_objects(family);
    if (!object->lookalikes)
        measure_files(family);
    settle(family, object->lookalikes);
    object->canonical = object->first_alias;
    pthread_mutex_unlock(&family->lock);
    return object->canonical;
}

struct object *object_known_canonical(const struct object *object)
{
    return object->canonical;
}

uint64_t object_shift(struct object *object)
{
    object_canonical(object);
    return object->shift;
}

struct object *object_next_alias(const struct object *object)
{
    return object->next_alias;
}
