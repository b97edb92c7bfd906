#include "model/functions/binaries.h"

#include "model/functions/clone_suffix.h"
#include "model/functions/homeless.h"
#include "model/profile/cache.h"

struct pairing {
    struct intern_table renamed; /* string ids */
    VEC(uint32_t) new_names;
    struct intern_table rebuilt; /* string ids */
    bool any_unnamed;            /* then any binary may have another build in it */
    bool has_stacks;
};

static void pairing_deinit(void *cache)
{
    struct pairing *pairing = cache;
    intern_deinit(&pairing->renamed);
    vec_deinit(&pairing->new_names);
    intern_deinit(&pairing->rebuilt);
}

static const struct cache_class pairing_cache = {sizeof(struct pairing), pairing_deinit};

uint32_t profile_object_name(struct profile *profile, const struct object *object)
{
    if (!object)
        return profile_intern(profile, "[unknown]");
    /* A JIT's name holds its pid, which would keep two runs of one program apart. */
    bool across_runs = profile->input_count > 1 && object_kind(object) == OBJECT_JIT;
    uint32_t name = profile_intern(profile, across_runs ? "[JIT]" : object_short_name(object));
    const struct pairing *pairing = profile_cache(profile, &pairing_cache);
    uint32_t renamed = intern_find_u64(&pairing->renamed, name);
    return renamed == NO_ID ? name : pairing->new_names.items[renamed];
}

bool profile_was_rebuilt(const struct profile *profile, uint32_t object_name)
{
    const struct pairing *pairing = profile_cache(profile, &pairing_cache);
    return pairing->any_unnamed || intern_find_u64(&pairing->rebuilt, object_name) != NO_ID;
}

bool profile_compares_flat_builds(const struct profile *profile)
{
    if (!profile->options.compares_builds)
        return false;
    const struct pairing *pairing = profile_cache(profile, &pairing_cache);
    return pairing->rebuilt.count && !pairing->has_stacks;
}

unsigned profile_sides_with(const struct profile *profile, const struct object *object)
{
    unsigned sides = 0;
    for (size_t input = 0; input < profile->input_count; input++)
        if (machine_code_mapping(profile->inputs[input]->machine, object))
            sides |= input >= MAX(profile->options.old_runs, 1) ? IN_NEW : IN_OLD;
    return sides;
}

/* The objects of one name. */
struct binary {
    uint32_t name;
    struct object *object; /* the first by its path */
    unsigned sides;
    size_t function_count;
    bool is_taken;
};

typedef VEC(struct binary) binary_list;

static int by_name(const void *left, const void *right)
{
    return strcmp(object_short_name(((const struct binary *)left)->object),
                  object_short_name(((const struct binary *)right)->object));
}

static void list_binaries(struct profile *profile, struct pairing *pairing, binary_list *binaries)
{
    struct intern_table objects = {0}, names = {0};
    for (frame_id id = 0; id < profile->frame_count; id++) {
        struct object *object = profile_frame(profile, id)->object;
        uint32_t known = objects.count;
        if (!object || intern_u64(&objects, (uintptr_t)object) < known)
            continue;
        pairing->any_unnamed |= object_is_unnamed(object);
        uint32_t name = profile_object_name(profile, object);
        uint32_t index = intern_u64(&names, name);
        if (index == binaries->count)
            vec_push(binaries, {.name = name, .object = object});
        struct binary *binary = &binaries->items[index];
        const struct build_id *build = &object_status(object)->build_id;
        if (object != binary->object &&
            !(build->size && build_id_equal(build, &object_status(binary->object)->build_id)))
            intern_u64(&pairing->rebuilt, name);
        if (strcmp(object_long_name(object), object_long_name(binary->object)) < 0)
            binary->object = object;
        binary->sides |= profile_sides_with(profile, object);
    }
    vec_sort(binaries, by_name);
    intern_deinit(&objects);
    intern_deinit(&names);
}

/* Adds a hash of each function's name. Stubs and start-up code, which has no size or a reserved
 * name, are in every program. */
static void hash_functions(struct object *object, struct intern_table *hashes)
{
    size_t count;
    const struct symbol *symbols = object_symbols(object, &count);
    for (size_t i = 0; i < count; i++) {
        const char *name = symbols[i].raw_name;
        bool is_reserved = name[0] == '_' && name[1] != 'Z' && name[1] != 'R';
        bool is_start_up = symbols[i].file && !strcmp(symbols[i].file, "crtstuff.c");
        if (!symbols[i].is_data && !symbols[i].is_plt && !is_reserved && !is_start_up)
            intern_u64(hashes, hash_bytes(name, (size_t)(clone_suffix(name) - name)));
    }
}

struct link {
    uint32_t binary, previous;
};

/* Which binaries of the new recording have each function. */
struct owners {
    struct intern_table hashes;
    VEC(uint32_t) last_link; /* by hash */
    VEC(struct link) links;
};

static void add_owner(struct owners *owners, struct binary *binary, uint32_t index)
{
    struct intern_table own = {0};
    hash_functions(binary->object, &own);
    binary->function_count = own.count;
    for (uint32_t i = 0; i < own.count; i++) {
        uint32_t hash = intern_u64(&owners->hashes, ((const uint64_t *)own.keys)[i]);
        if (hash == owners->last_link.count)
            vec_push(&owners->last_link, NO_ID);
        vec_push(&owners->links, {index, owners->last_link.items[hash]});
        owners->last_link.items[hash] = (uint32_t)owners->links.count - 1;
    }
    intern_deinit(&own);
}

/* The binary that shares the most functions with OLD, if that is over half of the smaller one's. */
static struct binary *find_successor(const struct owners *owners, const binary_list *binaries,
                                     const struct binary *old)
{
    struct intern_table own = {0};
    hash_functions(old->object, &own);
    size_t *shared = NEW(size_t, binaries->count);
    for (uint32_t i = 0; i < own.count; i++) {
        uint32_t hash = intern_find_u64(&owners->hashes, ((const uint64_t *)own.keys)[i]);
        for (uint32_t link = hash == NO_ID ? NO_ID : owners->last_link.items[hash]; link != NO_ID;
             link = owners->links.items[link].previous)
            shared[owners->links.items[link].binary]++;
    }
    struct binary *best = NULL;
    for (size_t i = 0, most = 0; i < binaries->count; i++) {
        struct binary *candidate = &binaries->items[i];
        if (!candidate->is_taken && shared[i] > most &&
            2 * shared[i] > MIN(own.count, candidate->function_count)) {
            best = candidate;
            most = shared[i];
        }
    }
    free(shared);
    intern_deinit(&own);
    return best;
}

static bool is_only_in(const struct binary *binary, unsigned side)
{
    return binary->sides == side && object_kind(binary->object) == OBJECT_FILE;
}

void profile_pair_binaries(struct profile *profile)
{
    struct pairing *pairing = profile_cache(profile, &pairing_cache);
    for (size_t i = 0; i < profile->event_count; i++)
        pairing->has_stacks |= profile->events[i].has_stacks;
    binary_list binaries = {0};
    list_binaries(profile, pairing, &binaries);
    struct owners owners = {0};
    for (uint32_t i = 0; i < binaries.count; i++)
        if (is_only_in(&binaries.items[i], IN_NEW))
            add_owner(&owners, &binaries.items[i], i);
    vec_each (old, &binaries) {
        struct binary *new = owners.links.count &&is_only_in(old, IN_OLD)
                                 ? find_successor(&owners, &binaries, old)
                                 : NULL;
        if (!new)
            continue;
        new->is_taken = true;
        intern_u64(&pairing->renamed, old->name);
        vec_push(&pairing->new_names, new->name);
        intern_u64(&pairing->rebuilt, new->name);
    }
    intern_deinit(&owners.hashes);
    vec_deinit(&owners.last_link);
    vec_deinit(&owners.links);
    vec_deinit(&binaries);
}
