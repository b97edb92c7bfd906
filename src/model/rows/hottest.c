#include "model/rows/hottest.h"

#include "model/functions/inlines.h"
#include "model/profile/function_order.h"

struct cost *self_costs(const struct selection *selection, struct series series, bool inlines)
{
    const struct profile *profile = selection->profile;
    struct cost *of_frames = NEW(struct cost, profile->frame_count);
    for (bucket_id i = 0; i < profile->bucket_count; i++)
        if (series_has(series, &profile->contexts[profile->buckets[i].context]))
            cost_add(&of_frames[profile->buckets[i].frame], selection_bucket_cost(selection, i));
    struct cost *costs = NEW(struct cost, profile->functions.count);
    for (frame_id id = 0; id < profile->frame_count; id++) {
        size_t count = 0;
        const frame_id *inlined = inlines && of_frames[id].samples
                                      ? profile_inlined_frames(profile, id, false, &count)
                                      : NULL;
        cost_add(&costs[profile_frame(profile, count ? inlined[count - 1] : id)->function],
                 of_frames[id]);
    }
    free(of_frames);
    return costs;
}

function_id hottest_function(const struct selection *selection, struct series series)
{
    const struct profile *profile = selection->profile;
    function_id count = profile->functions.count, hottest = NO_ID;
    struct cost *costs = self_costs(selection, series, false);
    for (function_id id = 0; id < count; id++)
        if (costs[id].samples &&
            (hottest == NO_ID || (COMPARE(costs[id].period, costs[hottest].period)
                                      ?: function_order(profile, hottest, id)) > 0))
            hottest = id;
    free(costs);
    return hottest;
}
