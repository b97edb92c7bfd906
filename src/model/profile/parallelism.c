#include "model/profile/parallelism.h"

#include "model/profile/cache.h"

struct found_steps {
    const struct recording *recording;
    struct steps_request request;
    step_list steps;
};

struct kept {
    VEC(struct found_steps) found;
    uint16_t *parallelism;
};

static void kept_deinit(void *cache)
{
    struct kept *kept = cache;
    vec_each (found, &kept->found)
        vec_deinit(&found->steps);
    vec_deinit(&kept->found);
    free(kept->parallelism);
}

static const struct cache_class steps_cache = {sizeof(struct kept), kept_deinit};

step_list profile_steps(const struct profile *profile, const struct recording *recording,
                        struct steps_request request)
{
    struct kept *kept = profile_cache(profile, &steps_cache);
    step_list steps = {0};
    profile_lock(profile);
    vec_each (found, &kept->found)
        if (found->recording == recording && found->request.on == request.on &&
            found->request.off == request.off && found->request.keeps_marks == request.keeps_marks)
            steps = found->steps;
    if (!steps.count)
        vec_push(&kept->found, {recording, request, steps = steps_find(recording, request)});
    profile_unlock(profile);
    return steps;
}

static uint16_t *find_parallelism(const struct profile *profile)
{
    step_list steps[MAX_INPUTS];
    for (size_t i = 0; i < profile->input_count; i++)
        steps[i] = profile_steps(profile, profile->inputs[i]->recording, (struct steps_request){0});
    uint16_t *levels = NEW(uint16_t, profile->samples.count + 1);
    for (sample_index i = 0; i < profile->samples.count; i++)
        levels[i] = (uint16_t)steps_at(&steps[sample_context(profile, i)->input],
                                       sample_moment(profile, i));
    return levels;
}

const uint16_t *profile_parallelism(const struct profile *profile)
{
    struct kept *kept = profile_cache(profile, &steps_cache);
    profile_lock(profile);
    const uint16_t *levels = kept->parallelism = kept->parallelism ?: find_parallelism(profile);
    profile_unlock(profile);
    return levels;
}
