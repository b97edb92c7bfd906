#include "browser/kit/scene.h"

#include "model/rows/diff.h"
#include "model/rows/leading_libraries.h"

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
        .series =
            is_diff ? diff_side_series(profile, event, DIFF_NEW) : (struct series){event, NO_ID},
        .baseline = diff_side_series(profile, event, DIFF_OLD),
        .runs = diff_runs_of(selection, event, true),
        .is_diff = is_diff,
        .is_steady_load = is_diff && diff_is_of_steady_load(selection, event),
        .holders = 1,
    };
    scene->cpu_time = cpu_time_of(selection, scene->series);
    scene->libraries_lead = libraries_lead(selection, scene->series, job);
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
