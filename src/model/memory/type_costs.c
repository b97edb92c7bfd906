#include "model/memory/type_costs.h"

#include "model/profile/cache.h"
#include "model/profile/event_samples.h"

struct type_key {
    uint64_t name, size;
    uint64_t entry; /* tells apart those that have no name */
};

struct site_key {
    uint32_t frame, is_known;
};

struct chain_key {
    uint32_t site;
    function_id functions[SITE_CALLERS];
};

struct summing {
    struct profile *profile;
    struct intern_table site_keys, chain_keys;
    VEC(struct access_site) sites;
    VEC(size_t) place_of_chain; /* among its site's callers */
};

static void add_callers(struct summing *summing, uint32_t site, const struct bucket *bucket,
                        struct cost cost)
{
    const struct profile *profile = summing->profile;
    struct chain_key key = {site};
    stack_id stack = bucket_callers(profile, bucket);
    if (stack == NO_ID)
        return;
    for (size_t i = 0; i < SITE_CALLERS; i++) {
        key.functions[i] =
            stack == NO_ID ? NO_ID : profile_frame(profile, profile->stacks[stack].frame)->function;
        stack = stack == NO_ID ? NO_ID : profile->stacks[stack].parent;
    }
    struct access_site *owner = &summing->sites.items[site];
    uint32_t chain = intern(&summing->chain_keys, &key, sizeof key);
    if (chain == summing->place_of_chain.count) {
        vec_push(&summing->place_of_chain, owner->callers.count);
        memcpy(vec_push(&owner->callers, {0})->functions, key.functions, sizeof key.functions);
    }
    cost_add(&owner->callers.items[summing->place_of_chain.items[chain]].cost, cost);
}

static void add_sample(struct summing *summing, const struct data_access *access,
                       const struct bucket *bucket, struct cost cost)
{
    struct site_key key = {bucket->frame, access != NULL};
    uint32_t site = intern(&summing->site_keys, &key, sizeof key);
    if (site == summing->sites.count)
        vec_push(&summing->sites, {bucket->frame, access});
    cost_add(&summing->sites.items[site].cost, cost);
    add_callers(summing, site, bucket, cost);
}

static int compare_functions(const struct profile *profile, function_id a, function_id b)
{
    if (a == b || a == NO_ID || b == NO_ID)
        return COMPARE(a == NO_ID, b == NO_ID);
    const struct function *left = profile_function(profile, a),
                          *right = profile_function(profile, b);
    return strcmp(function_full_name(left) ?: "", function_full_name(right) ?: "")
               ?: strcmp(profile_string(profile, left->object_name),
                         profile_string(profile, right->object_name))
                      ?: COMPARE(left->offset, right->offset);
}

static int by_caller_cost(const void *left, const void *right, void *profile)
{
    const struct caller_cost *a = left, *b = right;
    int order = COMPARE(b->cost.period, a->cost.period);
    for (size_t i = 0; i < SITE_CALLERS && !order; i++)
        order = compare_functions(profile, a->functions[i], b->functions[i]);
    return order;
}

static int by_site_cost(const void *left, const void *right, void *profile)
{
    const struct access_site *a = left, *b = right;
    const struct frame *first = profile_frame(profile, a->frame),
                       *second = profile_frame(profile, b->frame);
    return COMPARE(b->cost.period, a->cost.period)
               ?: compare_functions(profile, first->function, second->function)
                      ?: COMPARE(first->offset, second->offset) ?: COMPARE(!a->access, !b->access);
}

static void add_site_cost(struct access_cost *sum, const struct access_site *site)
{
    cost_add(&sum->all, site->cost);
    sum->read += site->access && site->access->reads ? site->cost.period : 0;
    sum->written += site->access && site->access->writes ? site->cost.period : 0;
}

static int by_type_cost(const void *left, const void *right, void *profile)
{
    const struct type_cost *a = left, *b = right;
    return COMPARE(b->cost.all.period, a->cost.all.period)
               ?: strcmp(a->name, b->name) ?: by_site_cost(a->sites.items, b->sites.items, profile);
}

static void group_sites(struct type_costs *costs, struct summing *summing)
{
    struct profile *profile = summing->profile;
    struct intern_table keys = {0};
    if (summing->sites.count)
        qsort_r(summing->sites.items, summing->sites.count, sizeof *summing->sites.items,
                by_site_cost, profile);
    vec_each (site, &summing->sites) {
        const struct data_access *access = site->access;
        const struct data_type *type =
            access && access->kind == DATA_TYPED ? access->place.type : NULL;
        const char *name = access_type_name(access);
        struct type_key key = {profile_intern(profile, name), type ? type->size : 0,
                               strstr(name, "(anonymous)") ? (uintptr_t)type : 0};
        uint32_t id = intern(&keys, &key, sizeof key);
        if (id == costs->types.count)
            vec_push(&costs->types, {name, type, profile_frame(profile, site->frame)->object});
        if (site->callers.count)
            qsort_r(site->callers.items, site->callers.count, sizeof *site->callers.items,
                    by_caller_cost, profile);
        vec_push(&costs->types.items[id].sites, *site);
        add_site_cost(&costs->types.items[id].cost, site);
        cost_add(&costs->all, site->cost);
        if (!access || access->kind == DATA_UNKNOWN)
            cost_add(&costs->unknown, site->cost);
    }
    if (costs->types.count)
        qsort_r(costs->types.items, costs->types.count, sizeof *costs->types.items, by_type_cost,
                profile);
    intern_deinit(&keys);
}

bool type_costs_init(struct type_costs *costs, const struct selection *selection,
                     struct series series, struct job *job)
{
    struct profile *profile = selection->profile;
    struct summing summing = {profile};
    *costs = (struct type_costs){0};
    profile_lock(profile);
    const struct sampled_accesses *accesses = sampled_accesses_of(profile, job);
    struct event_samples samples = event_samples_of(profile, series.event);
    profile_unlock(profile);
    for (size_t i = 0; accesses && i < samples.count && !job_cancelled(job); i++) {
        sample_index sample = event_sample_at(samples, i);
        if (selection_has_sample(selection, sample) &&
            series_has(series, sample_context(profile, sample)))
            add_sample(&summing, sample_access(accesses, profile, sample),
                       sample_bucket(profile, sample), selection_sample_cost(selection, sample));
    }
    group_sites(costs, &summing);
    intern_deinit(&summing.site_keys);
    intern_deinit(&summing.chain_keys);
    vec_deinit(&summing.sites);
    vec_deinit(&summing.place_of_chain);
    return !job_cancelled(job);
}

void type_costs_deinit(struct type_costs *costs)
{
    vec_each (type, &costs->types) {
        vec_each (site, &type->sites)
            vec_deinit(&site->callers);
        vec_deinit(&type->sites);
    }
    vec_deinit(&costs->types);
}

struct access_cost type_cost_within(const struct type_cost *type, uint64_t start, uint64_t end)
{
    struct access_cost sum = {0};
    vec_each (site, &type->sites)
        if (site_is_within(site, start, end))
            add_site_cost(&sum, site);
    return sum;
}
