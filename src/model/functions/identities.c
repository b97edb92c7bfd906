#include "model/functions/identities.h"

#include "model/functions/binaries.h"
#include "model/functions/clone_suffix.h"
#include "model/functions/moved_scripts.h"
#include "model/functions/namesakes.h"
#include "model/functions/same_function.h"
#include "model/functions/short_names.h"
#include "model/profile/cache.h"
#include "symbols/jit/jit_tiers.h"
#include "symbols/objects/supplied.h"
#include "symbols/unwind/unwind_tables.h"

/* The bodies that have one name, in one binary or in its builds. */
struct family {
    struct body *first;
    bool is_unlabelled;
};

struct identities {
    struct arena arena;
    struct intern_table body_keys, family_keys;
    body_list bodies;
    size_t settled; /* of the bodies */
    VEC(struct family) families;
    VEC(uint32_t) unlabelled; /* families */
};

static void identities_deinit(void *cache)
{
    struct identities *all = cache;
    vec_each (body, &all->bodies)
        body_deinit(*body);
    arena_deinit(&all->arena);
    intern_deinit(&all->body_keys);
    intern_deinit(&all->family_keys);
    vec_deinit(&all->bodies);
    vec_deinit(&all->families);
    vec_deinit(&all->unlabelled);
}

static const struct cache_class identities_cache = {sizeof(struct identities), identities_deinit};

static struct body *add_body(struct profile *profile, struct body body, uint64_t which)
{
    struct identities *all = profile_cache(profile, &identities_cache);
    uint64_t key[] = {(uintptr_t)body.object, which};
    uint32_t id = intern(&all->body_keys, key, sizeof key);
    if (id == all->bodies.count) {
        body.object_name = profile_object_name(profile, body.object);
        vec_push(&all->bodies, arena_copy(&all->arena, &body, sizeof body));
    }
    return all->bodies.items[id];
}

struct body *profile_symbol_body(struct profile *profile, struct object *object,
                                 const struct symbol *symbol)
{
    return add_body(profile, (struct body){object, symbol, .origin = NO_ID}, (uintptr_t)symbol);
}

struct body *profile_inlined_body(struct profile *profile, struct object *object, const char *name,
                                  uint32_t origin)
{
    /* The top bit keeps an origin apart from the pointers. */
    uint64_t which = origin == NO_ID ? (uintptr_t)name : 1ULL << 63 | origin;
    return add_body(profile, (struct body){object, .origin = origin, .name = name}, which);
}

/* Go has no namesakes. Its wrappers between calling conventions bear the function's name, and so do
 * the instances of a generic one. The C code in such a program has no package in its names. */
static bool is_go_function(const struct body *body)
{
    return strchr(body->name, '.') && !*clone_suffix(body->name) &&
           (object_kind(body->object) == OBJECT_FILE ? unwind_tables_of(body->object)->is_go
                                                     : supplied_is_go(body->object));
}

/* Generated code is compiled again and again, and a stub may lie in two tables. */
static bool goes_by_name(const struct body *body)
{
    enum object_kind kind = object_kind(body->object);
    bool is_linked = kind == OBJECT_FILE || kind == OBJECT_KERNEL || kind == OBJECT_MODULE ||
                     kind == OBJECT_SUPPLIED;
    bool is_stub = kind == OBJECT_SUPPLIED ? !!strstr(body->name, "@plt")
                                           : body->symbol && body->symbol->is_plt;
    return !is_linked || is_stub || is_go_function(body);
}

enum { NAMES_PER_TASK = 512 };

struct naming {
    struct profile *profile;
    struct body **bodies;
    size_t count;
};

static void name_symbols(void *context, size_t task, unsigned worker UNUSED)
{
    const struct naming *naming = context;
    for (size_t i = task * NAMES_PER_TASK; i < MIN(naming->count, (task + 1) * NAMES_PER_TASK);
         i++) {
        struct body *body = naming->bodies[i];
        body->name = body->name ?: symbol_name(body->object, body->symbol);
        char *untiered = object_kind(body->object) == OBJECT_JIT
                             ? jit_function_name(body->name, &body->tier)
                             : NULL;
        if (untiered)
            body->name = profile_string(naming->profile, profile_intern(naming->profile, untiered));
        free(untiered);
    }
}

/* How much of its name a body shares with its family: between builds, all but the suffixes. */
static size_t family_name_length(const struct profile *profile, const struct body *body)
{
    bool by_stem = body->symbol && profile_was_rebuilt(profile, body->object_name);
    return stem_length(body->name,
                       by_stem && !goes_by_name(body) ? clone_suffix(body->symbol->raw_name) : "");
}

static uint32_t add_to_family(struct profile *profile, struct identities *all, struct body *body)
{
    uint64_t key[] = {profile->input_count > 1 ? body->object_name : (uintptr_t)body->object,
                      hash_bytes(body->name, family_name_length(profile, body)),
                      goes_by_name(body)};
    uint32_t id = intern(&all->family_keys, key, sizeof key);
    if (id == all->families.count)
        vec_push(&all->families, {0});
    body->next = all->families.items[id].first;
    all->families.items[id].first = body;
    return id;
}

/* Those of BODIES that have no identity take that of the first that has, or else a new one. */
static void join(const struct joiner *joiner, struct body **bodies, size_t count)
{
    struct profile *profile = joiner->profile;
    struct identities *all = joiner->context;
    struct body *known = NULL, *best = bodies[0];
    bool names_agree = true;
    for (size_t i = 0; i < count; i++) {
        if (bodies[i]->identity && (!known || body_order(&bodies[i], &known) < 0))
            known = bodies[i];
        if (i && body_order(&bodies[i], &best) < 0)
            best = bodies[i];
        names_agree &= !i || !strcmp(bodies[i]->name, bodies[0]->name);
    }
    struct identity *identity =
        known ? known->identity : arena_alloc(&all->arena, sizeof *identity);
    if (!known) {
        identity->body = best;
        identity->name =
            names_agree ? best->name
                        : arena_string(&all->arena, best->name, family_name_length(profile, best));
    }
    for (size_t i = 0; i < count; i++)
        bodies[i]->identity = bodies[i]->identity ?: identity;
}

/* A symbol that is met late must not take the identity of inlined code, which has no place. */
static void join_symbols_first(const struct joiner *joiner, struct body **bodies, size_t count)
{
    body_list symbols = {0};
    for (size_t i = 0; i < count; i++)
        if (bodies[i]->symbol)
            vec_push(&symbols, bodies[i]);
    if (symbols.count && symbols.count < count)
        join(joiner, symbols.items, symbols.count);
    join(joiner, bodies, count);
    vec_deinit(&symbols);
}

static void join_by_signature(const struct joiner *joiner, struct body **bodies, size_t count)
{
    bodies_gather(joiner->profile, bodies, count, TRAIT_SIGNATURE);
    for (size_t start = 0, alike; start < count; start += alike) {
        alike = bodies_alike(joiner->profile, bodies + start, count - start, TRAIT_SIGNATURE);
        join_symbols_first(joiner, bodies + start, alike);
    }
}

/* Lets the first of a binary's inlined bodies of one definition stand for the others. */
static void delegate(const struct joiner *joiner, struct body **bodies, size_t count)
{
    if (bodies[0]->identity)
        join(joiner, bodies, count);
    for (size_t i = 1; i < count && !bodies[0]->identity; i++)
        bodies[i]->delegate = bodies[0];
}

static int by_object(const void *left, const void *right)
{
    return COMPARE((uintptr_t)(*(struct body *const *)left)->object,
                   (uintptr_t)(*(struct body *const *)right)->object);
}

static void delegate_in_each_binary(const struct joiner *joiner, body_list *members)
{
    struct joiner delegating = {joiner->profile, delegate, joiner->context};
    vec_sort(members, by_object);
    for (size_t start = 0, end; start < members->count; start = end) {
        bool any_inlined = false;
        for (end = start;
             end < members->count && !by_object(&members->items[start], &members->items[end]);
             end++)
            any_inlined |= !members->items[end]->symbol;
        if (any_inlined && end - start > 1)
            join_by_definition(&delegating, members->items + start, end - start);
    }
}

/* MEMBERS are sorted by object. */
static void join_delegates(const struct joiner *joiner, const body_list *members)
{
    bool across_builds = members->items[0]->object != (*vec_last(members))->object ||
                         profile_was_rebuilt(joiner->profile, members->items[0]->object_name);
    body_list delegates = {0};
    struct intern_table seen = {0};
    vec_each (member, members) {
        struct body *body = *member;
        uint64_t key[] = {(uintptr_t)body->object,
                          body->identity ? (uintptr_t)body->identity : (uintptr_t)body};
        uint32_t index = body->delegate ? NO_ID : intern(&seen, key, sizeof key);
        if (index == delegates.count)
            vec_push(&delegates, body);
        else if (index != NO_ID && body_order(member, &delegates.items[index]) < 0)
            delegates.items[index] = body;
    }
    if (across_builds)
        join_across_builds(joiner, delegates.items, delegates.count);
    for (size_t i = 0; i < delegates.count && !across_builds; i++)
        join(joiner, &delegates.items[i], 1);
    vec_each (member, members)
        (*member)->identity = (*member)->identity ?: (*member)->delegate->identity;
    intern_deinit(&seen);
    vec_deinit(&delegates);
}

static void list_members(const struct family *family, body_list *members)
{
    members->count = 0;
    for (struct body *body = family->first; body; body = body->next)
        vec_push(members, body);
}

static void settle_family(const struct joiner *joiner, body_list *members)
{
    if (members->count == 1) {
        join(joiner, members->items, 1);
    } else if (goes_by_name(members->items[0])) {
        join_by_signature(joiner, members->items, members->count);
    } else {
        delegate_in_each_binary(joiner, members);
        join_delegates(joiner, members);
    }
}

void profile_settle_bodies(struct profile *profile, struct job *job)
{
    struct identities *all = profile_cache(profile, &identities_cache);
    if (all->settled == all->bodies.count)
        return;
    struct naming fresh = {profile, all->bodies.items + all->settled,
                           all->bodies.count - all->settled};
    size_t tasks = (fresh.count + NAMES_PER_TASK - 1) / NAMES_PER_TASK;
    if (!job || !job_parallel(job, tasks, name_symbols, &fresh))
        for (size_t task = 0; task < tasks; task++)
            name_symbols(&fresh, task, 0);
    if (profile->options.compares_builds && !fresh.bodies[0]->symbol)
        complete_short_names(profile, all->bodies.items, all->bodies.count);
    if (profile->options.compares_builds && !all->settled)
        rename_moved_scripts(profile, fresh.bodies, fresh.count);
    uint32_t *family_of = NEW(uint32_t, fresh.count);
    for (size_t i = 0; i < fresh.count; i++)
        family_of[i] = add_to_family(profile, all, fresh.bodies[i]);
    struct joiner joiner = {profile, join, all};
    body_list members = {0};
    for (size_t i = 0; i < fresh.count; i++) {
        struct family *family = &all->families.items[family_of[i]];
        if (fresh.bodies[i]->identity)
            continue;
        list_members(family, &members);
        settle_family(&joiner, &members);
        if (members.count > 1 && !family->is_unlabelled) {
            family->is_unlabelled = true;
            vec_push(&all->unlabelled, family_of[i]);
        }
    }
    all->settled = all->bodies.count;
    vec_deinit(&members);
    free(family_of);
}

static void label_family(struct profile *profile, struct identities *all, body_list *members)
{
    size_t count = 0;
    vec_each (member, members)
        if ((*member)->identity->body == *member)
            members->items[count++] = *member;
    if (count < 2 || is_go_function(members->items[0]))
        return;
    qsort(members->items, count, sizeof *members->items, body_order);
    const char **labels = NEW(const char *, count);
    label_namesakes(profile, members->items, count, labels);
    for (size_t i = 0; i < count; i++) {
        struct identity *identity = members->items[i]->identity;
        struct label label = {labels[i], identity->label};
        if (label.text && !(label.older && label.older->text == label.text))
            identity->label = arena_copy(&all->arena, &label, sizeof label);
    }
    free(labels);
}

void profile_label_namesakes(struct profile *profile)
{
    struct identities *all = profile_cache(profile, &identities_cache);
    body_list members = {0};
    profile_lock(profile);
    vec_each (id, &all->unlabelled) {
        all->families.items[*id].is_unlabelled = false;
        list_members(&all->families.items[*id], &members);
        label_family(profile, all, &members);
    }
    all->unlabelled.count = 0;
    profile_unlock(profile);
    vec_deinit(&members);
}
