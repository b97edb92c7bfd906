/* What all views look at: the profile under the present filters, and the chosen event. A scene
 * does not change; a new filter makes a new one. Whoever keeps a result holds the scene that it was
 * made from, so that it can stay on screen while the next is worked out. */
#pragma once

#include "model/profile/time_ranges.h"
#include "model/rows/cpu_time.h"
#include "model/rows/spread.h"
#include "model/stacks/call_forest.h"

struct scene {
    struct profile *profile;
    struct selection *selection;
    struct series series;   /* in a diff, the new recording's */
    struct series baseline; /* in a diff, the old recording's */
    bool is_diff;
    bool is_steady_load;   /* see diff_is_of_steady_load */
    struct diff_runs runs; /* in a diff of sets, whose costs are shown as those of one run */
    struct cpu_time cpu_time;
    bool libraries_lead;
    /* Private. */
    unsigned holders;
    struct call_forest *forests[2];
};

/* Held once. NULL if cancelled. */
struct scene *scene_create(struct profile *profile, const struct selection_request *request,
                           uint32_t event, bool is_diff, struct job *job);
/* Only the UI thread holds and releases. Both take NULL. */
struct scene *scene_hold(struct scene *scene);
void scene_release(struct scene *scene);

/* The forest of the series or the baseline, made once. Only for queries; NULL if cancelled. */
const struct call_forest *scene_forest(struct scene *scene, bool baseline, struct job *job);

static inline const struct profile_event *scene_event(const struct scene *scene)
{
    return &scene->profile->events[scene->series.event];
}
