#include "model/rows/hottest.h"

#include "model/profile/function_order.h"

function_id hottest_function(const struct selection *selection, struct series series)
{
    const struct profile *profile = selection->profile;
    uint64_t *periods = NEW(uint64_t, profile->functions.count + 1);
    function_id hottest = NO_ID;
    for (bucket_id id = 0; id < profile->bucket_count; id++) {
        const struct bucket *bucket = &profile->buckets[id];
        struct cost cost = selection_bucket_cost(selection, id);
        if (!cost.samples || !series_has(series, &profile->contexts[bucket->context]))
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
