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
        .series = {event, is_diff ? DIFF_NEW : NO_ID},
        .baseline = {event, DIFF_OLD},
        .is_diff = is_diff,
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
