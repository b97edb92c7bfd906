#include "model/functions/moved_scripts.h"

#include "model/functions/binaries.h"
#include "symbols/jit/jit_tiers.h"
#include "symbols/jit/runtimes.h"

enum { MOST_ROUNDS = 8 };

struct name_facts {
    unsigned sides;
    uint32_t successor;
};

/* All that the runtimes listed, since which were sampled is chance. */
struct script_names {
    struct string_pool pool;
    VEC(struct name_facts) facts; /* by id */
};

/* A function that only one side has. */
struct stray {
    struct runtime_frame frame;
    uint32_t id;
    unsigned side;
};

/* The strays of one name, file and side, by line: a script's nameless functions are many. */
struct flock {
    const struct stray *first;
    size_t count;
};

typedef VEC(struct stray) stray_list;
typedef VEC(struct flock) flock_list;

static void add_names(struct script_names *names, struct object *object, unsigned sides)
{
    size_t count;
    const struct symbol *symbols = object_symbols(object, &count);
    for (size_t i = 0; i < count; i++) {
        if (!runtime_frame_of("", true, symbols[i].raw_name).file.length)
            continue;
        char *untiered = jit_function_name(symbols[i].raw_name, &(uint8_t){0});
        uint32_t id = string_pool_add(&names->pool, untiered ?: symbols[i].raw_name);
        free(untiered);
        if (id == names->facts.count)
            vec_push(&names->facts, {0, NO_ID});
        names->facts.items[id].sides |= sides;
    }
}

static int common_end(struct name_part a, struct name_part b)
{
    int length = 0;
    while (length < MIN(a.length, b.length) &&
           a.bytes[a.length - 1 - length] == b.bytes[b.length - 1 - length])
        length++;
    return length;
}

static int compare_backwards(struct name_part a, struct name_part b)
{
    int same = common_end(a, b);
    return same == MIN(a.length, b.length)
               ? COMPARE(a.length, b.length)
               : COMPARE(a.bytes[a.length - 1 - same], b.bytes[b.length - 1 - same]);
}

static int compare_flocks(const struct stray *a, const struct stray *b)
{
    return compare_backwards(a->frame.name, b->frame.name) ?: compare_backwards(a->frame.file, b->frame.file) ?: COMPARE(a->side, b->side);
}

/* V8's ":LINE:COLUMN". */
static const char *position_of(const struct stray *stray)
{
    return stray->frame.file.bytes + stray->frame.file.length;
}

/* Paths that end alike become neighbours. */
static int compare_strays(const void *left, const void *right)
{
    const struct stray *a = left, *b = right;
    return compare_flocks(a, b) ?: strverscmp(position_of(a), position_of(b)) ?: strcmp(a->frame.name.bytes, b->frame.name.bytes);
}

/* How many last parts of their paths flock INDEX and the one before share, if they have one name.
 */
static unsigned kinship(const flock_list *flocks, size_t index)
{
    if (!index || index >= flocks->count)
        return 0;
    const struct runtime_frame *a = &flocks->items[index - 1].first->frame;
    const struct runtime_frame *b = &flocks->items[index].first->frame;
    if (compare_backwards(a->name, b->name))
        return 0;
    int same = common_end(a->file, b->file);
    unsigned parts = same == a->file.length && same == b->file.length;
    for (int i = 1; i <= same; i++)
        parts += a->file.bytes[a->file.length - i] == '/';
    return parts;
}

/* In their order, or by position if their number differs. */
static void pair_strays(struct script_names *names, struct flock old, struct flock new)
{
    for (size_t i = 0, j = 0; i < old.count && j < new.count;) {
        int order = old.count == new.count
                        ? 0
                        : strverscmp(position_of(&old.first[i]), position_of(&new.first[j]));
        if (!order)
            names->facts.items[old.first[i].id].successor = new.first[j].id;
        i += order <= 0;
        j += order >= 0;
    }
}

/* Pairs those that are each other's closest, and leaves the rest. */
static void pair_closest(struct script_names *names, flock_list *flocks)
{
    flock_list left = {0};
    for (size_t i = 0; i < flocks->count; i++) {
        const struct flock *pair = &flocks->items[i];
        if (kinship(flocks, i + 1) <= MAX(kinship(flocks, i), kinship(flocks, i + 2)) ||
            pair[0].first->side == pair[1].first->side) {
            vec_push(&left, *pair);
            continue;
        }
        bool starts_new = pair->first->side == IN_NEW;
        pair_strays(names, pair[starts_new], pair[!starts_new]);
        i++;
    }
    vec_deinit(flocks);
    *flocks = left;
}

static void find_successors(struct script_names *names)
{
    stray_list strays = {0};
    for (uint32_t id = 0; id < names->facts.count; id++) {
        unsigned side = names->facts.items[id].sides;
        if (side == IN_OLD || side == IN_NEW)
            vec_push(&strays,
                     {runtime_frame_of("", true, string_pool_get(&names->pool, id)), id, side});
    }
    vec_sort(&strays, compare_strays);
    flock_list flocks = {0};
    vec_each (stray, &strays) {
        if (stray == strays.items || compare_flocks(stray - 1, stray))
            vec_push(&flocks, {stray, 0});
        vec_last(&flocks)->count++;
    }
    for (int round = 0; round < MOST_ROUNDS; round++)
        pair_closest(names, &flocks);
    vec_deinit(&flocks);
    vec_deinit(&strays);
}

void rename_moved_scripts(struct profile *profile, struct body **bodies, size_t count)
{
    struct script_names names = {0};
    struct intern_table seen = {0};
    for (size_t i = 0; i < count; i++) {
        struct object *object = bodies[i]->object;
        uint32_t known = seen.count;
        if (object_kind(object) == OBJECT_JIT && intern_u64(&seen, (uintptr_t)object) == known)
            add_names(&names, object, profile_sides_with(profile, object));
    }
    find_successors(&names);
    for (size_t i = 0; i < count && names.facts.count; i++) {
        uint32_t id = string_pool_find(&names.pool, bodies[i]->name);
        uint32_t successor = id == NO_ID ? NO_ID : names.facts.items[id].successor;
        if (successor != NO_ID)
            bodies[i]->name = profile_string(
                profile, profile_intern(profile, string_pool_get(&names.pool, successor)));
    }
    intern_deinit(&seen);
    vec_deinit(&names.facts);
    string_pool_deinit(&names.pool);
}
