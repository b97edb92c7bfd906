#include "model/functions/same_function.h"

/* Within one binary */

/* Where a body was written. It has no padding. */
struct source_key {
    uint64_t signature, file;
    uint32_t line, column;
};

static struct source_key source_of(struct profile *profile, struct body *body)
{
    struct source_key key = {.signature = (uintptr_t)body_trait(profile, body, TRAIT_SIGNATURE)};
    if (body_is_unique(profile, body))
        return key;
    const struct definition *definition = body_definition(body);
    key.file = (uintptr_t)definition->file;
    if (definition->is_declared && !definition->is_only_one) {
        key.line = definition->line;
        key.column = definition->column;
    }
    return key;
}

static int by_source(const void *left, const void *right, void *profile)
{
    struct source_key a = source_of(profile, *(struct body *const *)left);
    struct source_key b = source_of(profile, *(struct body *const *)right);
    return memcmp(&a, &b, sizeof a);
}

static int by_lines(const void *left, const void *right)
{
    const struct definition *a = body_definition(*(struct body *const *)left);
    const struct definition *b = body_definition(*(struct body *const *)right);
    return COMPARE(a->line, b->line) ?: COMPARE(a->last_line, b->last_line) ?: body_order(left, right);
}

/* Of several symbols, none has a better claim to the inlined code than another. */
static void join_inlined(const struct joiner *joiner, struct body **bodies, size_t count)
{
    qsort(bodies, count, sizeof *bodies, body_order);
    size_t symbols = 0;
    while (symbols < count && bodies[symbols]->symbol)
        symbols++;
    size_t skipped = symbols > 1 ? symbols : 0;
    if (symbols < count)
        joiner->join(joiner, bodies + skipped, count - skipped);
}

/* Whether a unit that already has a body in UNITS has another, which begins on another line. */
static bool is_second_of_unit(struct intern_table *units, const struct definition *definition)
{
    uint64_t key[] = {(uintptr_t)definition->unit, 0};
    uint32_t before = units->count;
    bool has_unit = intern(units, key, sizeof key) < before;
    key[1] = (uint64_t)definition->line + 1;
    before = units->count;
    return intern(units, key, sizeof key) == before && has_unit;
}

/* With only line tables, each unit describes a function anew and says nothing of where it begins.
 * A file has several of one name if some unit has; then those are one whose lines overlap. */
static void join_by_lines(const struct joiner *joiner, struct body **bodies, size_t count)
{
    qsort(bodies, count, sizeof *bodies, by_lines);
    struct intern_table units = {0};
    bool several = false;
    for (size_t i = 0; i < count; i++)
        several |= is_second_of_unit(&units, body_definition(bodies[i]));
    for (size_t start = 0, end; start < count; start = end) {
        intern_deinit(&units);
        units = (struct intern_table){0};
        uint32_t last_line = 0;
        for (end = start; end < count; end++) {
            const struct definition *next = body_definition(bodies[end]);
            bool apart = is_second_of_unit(&units, next) || next->line > last_line;
            if (several && apart && end > start)
                break;
            last_line = MAX(last_line, next->last_line);
        }
        join_inlined(joiner, bodies + start, end - start);
    }
    intern_deinit(&units);
}

void join_by_definition(const struct joiner *joiner, struct body **bodies, size_t count)
{
    struct profile *profile = joiner->profile;
    qsort_r(bodies, count, sizeof *bodies, by_source, profile);
    for (size_t start = 0, end; start < count; start = end) {
        for (end = start + 1; end < count && !by_source(&bodies[start], &bodies[end], profile);)
            end++;
        struct source_key source = source_of(profile, bodies[start]);
        bool is_vague = source.file && !source.line && !body_definition(bodies[start])->is_only_one;
        (is_vague ? join_by_lines : join_inlined)(joiner, bodies + start, end - start);
    }
}

/* Across builds */

typedef void step(const struct joiner *joiner, struct body **bodies, size_t count);

static void split(const struct joiner *joiner, struct body **bodies, size_t count, enum trait trait,
                  step *next)
{
    bodies_gather(joiner->profile, bodies, count, trait);
    for (size_t start = 0, alike; start < count; start += alike) {
        alike = bodies_alike(joiner->profile, bodies + start, count - start, trait);
        next(joiner, bodies + start, alike);
    }
}

static bool all_have(struct profile *profile, struct body **bodies, size_t count, enum trait trait)
{
    for (size_t i = 0; i < count; i++)
        if (!body_trait(profile, bodies[i], trait))
            return false;
    return true;
}

/* Whether one binary has two that are not clones or pieces of one function. */
static bool has_rivals(struct profile *profile, struct body **bodies, size_t count)
{
    struct intern_table seen = {0};
    for (size_t i = 0; i < count; i++) {
        const char *clone =
            bodies[i]->identity ? NULL : body_trait(profile, bodies[i], TRAIT_CLONE);
        uint64_t key[] = {(uintptr_t)bodies[i]->object, clone && *clone ? (uintptr_t)clone : 0};
        intern(&seen, key, sizeof key);
    }
    bool found = seen.count < count;
    intern_deinit(&seen);
    return found;
}

/* Joins those that TRAIT tells from their rivals, and returns how many are left. */
static size_t pair_by_trait(const struct joiner *joiner, struct body **bodies, size_t count,
                            enum trait trait)
{
    struct profile *profile = joiner->profile;
    size_t left = 0;
    bodies_gather(profile, bodies, count, trait);
    for (size_t start = 0, alike; start < count; start += alike) {
        struct body **set = bodies + start;
        alike = bodies_alike(profile, set, count - start, trait);
        if (body_trait(profile, *set, trait) && set[0]->object != set[alike - 1]->object &&
            !has_rivals(profile, set, alike)) {
            joiner->join(joiner, set, alike);
        } else {
            memmove(bodies + left, set, alike * sizeof *set);
            left += alike;
        }
    }
    return left;
}

static int by_object_and_line(const void *left, const void *right)
{
    const struct body *a = *(struct body *const *)left, *b = *(struct body *const *)right;
    return a->object == b->object ? by_lines(left, right) : body_order(left, right);
}

/* An edit moves the lines of a file's lambdas, but seldom changes their order. False unless all
 * builds have equally many. */
static bool pair_in_order(const struct joiner *joiner, struct body **bodies, size_t count)
{
    qsort(bodies, count, sizeof *bodies, by_object_and_line);
    size_t each = 1;
    while (each < count && bodies[each]->object == bodies[0]->object)
        each++;
    for (size_t i = 1; i < count; i++)
        if (count % each || (bodies[i]->object == bodies[i - 1]->object) == (i % each == 0))
            return false;
    struct body **set = NEW(struct body *, count / each);
    for (size_t rank = 0; rank < each; rank++) {
        for (size_t build = 0; build < count / each; build++)
            set[build] = bodies[build * each + rank];
        joiner->join(joiner, set, count / each);
    }
    free(set);
    return true;
}

static void pair_look_alikes(const struct joiner *joiner, struct body **bodies, size_t count)
{
    if (pair_in_order(joiner, bodies, count))
        return;
    count = pair_by_trait(joiner, bodies, count, TRAIT_LINE);
    count = pair_by_trait(joiner, bodies, count, TRAIT_SIZE);
    for (size_t i = 0; i < count; i++)
        joiner->join(joiner, bodies + i, 1);
}

static void join_of_one_file(const struct joiner *joiner, struct body **bodies, size_t count)
{
    struct profile *profile = joiner->profile;
    if (!has_rivals(profile, bodies, count)) {
        joiner->join(joiner, bodies, count);
        return;
    }
    count = pair_by_trait(joiner, bodies, count, TRAIT_UNIT);
    count = pair_by_trait(joiner, bodies, count, TRAIT_LINKAGE);
    if (all_have(profile, bodies, count, TRAIT_INSTANCE))
        split(joiner, bodies, count, TRAIT_INSTANCE, pair_look_alikes);
    else if (all_have(profile, bodies, count, TRAIT_SCOPED))
        split(joiner, bodies, count, TRAIT_SCOPED, pair_look_alikes);
    else
        pair_look_alikes(joiner, bodies, count);
}

/* Whether the symbol tables leave no doubt, which spares reading debug information. */
static bool are_plainly_one(struct profile *profile, struct body **bodies, size_t count)
{
    if (has_rivals(profile, bodies, count))
        return false;
    const char *unit = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *own = body_trait(profile, bodies[i], TRAIT_UNIT);
        if (!bodies[i]->symbol || (own && unit && own != unit))
            return false;
        unit = unit ?: own;
    }
    return true;
}

static void join_of_one_signature(const struct joiner *joiner, struct body **bodies, size_t count)
{
    struct profile *profile = joiner->profile;
    bool are_unique = true;
    for (size_t i = 0; i < count; i++)
        are_unique &= body_is_unique(profile, bodies[i]);
    if (are_unique && has_rivals(profile, bodies, count))
        split(joiner, bodies, count, TRAIT_VARIANT, joiner->join);
    else if (are_unique || count == 1 || are_plainly_one(profile, bodies, count))
        joiner->join(joiner, bodies, count);
    else if (all_have(profile, bodies, count, TRAIT_FILE))
        split(joiner, bodies, count, TRAIT_FILE, join_of_one_file);
    else
        split(joiner, bodies, count, TRAIT_UNIT, join_of_one_file);
}

void join_across_builds(const struct joiner *joiner, struct body **bodies, size_t count)
{
    /* gcc gives the inlined code of a static function no linkage name. */
    if (all_have(joiner->profile, bodies, count, TRAIT_SIGNATURE))
        split(joiner, bodies, count, TRAIT_SIGNATURE, join_of_one_signature);
    else
        join_of_one_signature(joiner, bodies, count);
}
