#include "browser/kit/scene.h"

#include "model/profile/function_order.h"
#include "model/rows/diff.h"

function_id scene_hottest(const struct scene *scene)
{
    const struct profile *profile = scene->profile;
    uint64_t *periods = NEW(uint64_t, profile->functions.count + 1);
    function_id hottest = NO_ID;
    for (bucket_id id = 0; id < profile->bucket_count; id++) {
        const struct bucket *bucket = &profile->buckets[id];
        struct cost cost = selection_bucket_cost(scene->selection, id);
        if (!cost.samples || !series_has(scene->series, &profile->contexts[bucket->context]))
            continue;
        function_id function = profile_frame(profile, bucket->frame)->function;
        periods[function] += cost.period;
        if (hottest == NO_ID || (COMPARE(periods[function], periods[hottest])
                                     ?: function_order(profile, hottest, function)) > 0)
            hottest = function;
    }
    free(periods);
    return hottest;
}

struct scene *scene_create(struct profile *profile, const struct selection_request *request,
                           uint32_t event, bool is_diff, struct job *job)
{
    struct selection *selection = selection_create(profile, request, job);
    if (!selection)
        return NULL;
    struct scene *scene = NEW(struct scene, 1);
    *scene = (struct scene){
        .profile = profile,
        .selection = selection,
        .series = {event, is_diff ? DIFF_NEW : NO_ID},
        .baseline = {event, DIFF_OLD},
        .is_diff = is_diff,
        .holders = 1,
    };
    return scene;
}

struct scene *scene_hold(struct scene *scene)
{
    if (scene)
        scene->holders++;
    return scene;
}

void scene_release(struct scene *scene)
{
    if (!scene || --scene->holders)
        return;
    for (size_t i = 0; i < ARRAY_SIZE(scene->forests); i++)
        if (scene->forests[i])
            call_forest_destroy(scene->forests[i]);
    selection_destroy(scene->selection);
    free(scene);
}

const struct call_forest *scene_forest(struct scene *scene, bool baseline, struct job *job)
{
    if (!scene->forests[baseline])
        scene->forests[baseline] =
            call_forest_create(scene->selection, baseline ? scene->baseline : scene->series, job);
    return scene->forests[baseline];
}

struct time_range filtered_times(const struct filters *filters, const struct profile *profile)
{
    struct time_range whole = {profile->first_time, profile->last_time};
    struct time_range kept = {0, UINT64_MAX};
    vec_each (filter, &filters->list) {
        struct time_ranges ranges = {0};
        struct error ignored;
        if (filter->kind == FILTER_TIME &&
            time_ranges_init(&ranges, filter->value, whole, &ignored)) {
            struct time_range hull = {UINT64_MAX, 0};
            vec_each (range, &ranges.list)
                hull =
                    (struct time_range){MIN(hull.first, range->first), MAX(hull.last, range->last)};
            kept = (struct time_range){MAX(kept.first, hull.first), MIN(kept.last, hull.last)};
        }
        time_ranges_deinit(&ranges);
    }
    return kept;
}
