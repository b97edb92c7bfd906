#include "model/functions/homeless.h"

#include "model/functions/inlines.h"
#include "model/profile/cache.h"
#include "model/profile/function_order.h"
#include "symbols/objects/supplied.h"

struct homes {
    struct profile *profile;
    uint64_t *periods; /* by function */
    struct string_pool names;
    VEC(function_id) by_name;
};

bool object_is_unnamed(const struct object *object)
{
    return object_kind(object) == OBJECT_SUPPLIED &&
           !strcmp(object_long_name(object), UNKNOWN_NAME);
}

static bool is_homeless(const struct function *function)
{
    return function->symbol && object_is_unnamed(function->object);
}

static void offer(struct homes *homes, const char *name, function_id function)
{
    uint32_t id = string_pool_add(&homes->names, name);
    if (id == homes->by_name.count)
        vec_push(&homes->by_name, function);
    function_id *best = &homes->by_name.items[id];
    if ((COMPARE(homes->periods[*best], homes->periods[function])
             ?: function_order(homes->profile, function, *best)) < 0)
        *best = function;
}

static void list_homes(struct homes *homes, struct job *job)
{
    struct profile *profile = homes->profile;
    profile_lock(profile);
    if (profile->options.inlines_stand_alone)
        profile_load_inlines(profile, job);
    profile_unlock(profile);
    homes->periods = NEW(uint64_t, profile->functions.count);
    for (bucket_id i = 0; i < profile->bucket_count; i++)
        homes->periods[profile_frame(profile, profile->buckets[i].frame)->function] +=
            profile->bucket_costs[i].period;
    struct text label = {0};
    for (function_id id = 0; id < profile->functions.count; id++) {
        const struct function *function = profile_function(profile, id);
        if (is_homeless(function))
            continue;
        text_clear(&label);
        function_label(function, &label);
        offer(homes, text_string(&label), id);
        if (function->name)
            offer(homes, function->name, id);
    }
    text_deinit(&label);
}

void profile_house_functions(struct profile *profile, struct job *job)
{
    struct homes homes = {profile};
    for (frame_id id = 0; profile->input_count > 1 && id < profile->frame_count; id++) {
        struct frame *frame = stable_at(&profile->frames, id, sizeof *frame);
        const struct function *function = profile_function(profile, frame->function);
        if (!is_homeless(function))
            continue;
        if (!homes.periods)
            list_homes(&homes, job);
        uint32_t name = string_pool_find(&homes.names, function->name);
        if (name != NO_ID)
            frame->function = homes.by_name.items[name];
    }
    free(homes.periods);
    string_pool_deinit(&homes.names);
    vec_deinit(&homes.by_name);
}
