#include "model/profile/function_order.h"

#include "model/profile/cache.h"

struct rankings {
    _Atomic(struct function_ranks *) latest;
};

static void rankings_deinit(void *cache)
{
    struct rankings *rankings = cache;
    for (struct function_ranks *ranks = rankings->latest, *older; ranks; ranks = older) {
        older = ranks->older;
        free(ranks);
    }
}

static const struct cache_class rankings_cache = {sizeof(struct rankings), rankings_deinit};

const struct function_ranks *profile_function_ranks(const struct profile *profile)
{
    struct rankings *rankings = profile_cache(profile, &rankings_cache);
    return rankings->latest;
}

struct named_function {
    const char *name;
    const struct function *function;
    function_id id;
};

static struct named_function named(const struct profile *profile, function_id id)
{
    const struct function *function = profile_function(profile, id);
    return (struct named_function){function_name(function), function, id};
}

static int compare_named(const void *first, const void *second, void *profile)
{
    const struct named_function *a = first;
    const struct named_function *b = second;
    int order = a->name && b->name ? strcmp(a->name, b->name) : COMPARE(!a->name, !b->name);
    if (order)
        return order;
    const struct function *left = a->function;
    const struct function *right = b->function;
    order = COMPARE(left->inlined, right->inlined);
    /* The place of an inlined function is that of any of its hosts. */
    if (!order && left->inlined)
        order = strcmp(function_full_name(left), function_full_name(right));
    if (!order && left->object_name != right->object_name)
        order = strcmp(profile_string(profile, left->object_name),
                       profile_string(profile, right->object_name));
    if (!order)
        order = COMPARE(left->offset, right->offset);
    if (!order)
        order = COMPARE(left->cpumode, right->cpumode);
    if (!order && left->object && right->object)
        order = COMPARE(object_id(left->object), object_id(right->object));
    return order;
}

uint32_t function_rank(const struct function_ranks *ranks, function_id function)
{
    return ranks && function < ranks->count ? ranks->of_function[function] : NO_ID;
}

int function_order(const struct profile *profile, function_id a, function_id b)
{
    const struct function_ranks *ranks = profile_function_ranks(profile);
    if (ranks && a < ranks->count && b < ranks->count)
        return COMPARE(ranks->of_function[a], ranks->of_function[b]);
    struct named_function pair[] = {named(profile, a), named(profile, b)};
    return compare_named(&pair[0], &pair[1], (void *)profile);
}

void profile_rank_functions(struct profile *profile)
{
    struct rankings *rankings = profile_cache(profile, &rankings_cache);
    const struct function_ranks *older = rankings->latest;
    uint32_t count = profile->functions.count;
    if (older && count - older->count <= count / 8)
        return;
    struct named_function *functions = NEW(struct named_function, count);
    for (function_id id = 0; id < count; id++)
        functions[id] = named(profile, id);
    qsort_r(functions, count, sizeof *functions, compare_named, profile);
    struct function_ranks *ranks = xmalloc(sizeof *ranks + count * sizeof *ranks->of_function);
    ranks->count = count;
    for (uint32_t i = 0; i < count; i++)
        ranks->of_function[functions[i].id] = i;
    free(functions);
    ranks->older = atomic_exchange(&rankings->latest, ranks);
}
