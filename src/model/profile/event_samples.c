#include "model/profile/event_samples.h"

#include "base/grouping.h"
#include "model/profile/cache.h"

static void by_event_deinit(void *cache)
{
    grouping_deinit(cache);
}

static const struct cache_class by_event_cache = {sizeof(struct grouping), by_event_deinit};

struct event_samples event_samples_of(struct profile *profile, uint32_t event)
{
    event = profile->events[event].whole;
    /* A profile may have been loaded without its samples. */
    struct event_samples samples = {
        NULL, MIN(profile->events[event].total.samples, profile->samples.count)};
    bool is_all = profile->samples.repeats ? profile->event_count == 1
                                           : samples.count == profile->samples.count;
    if (!samples.count || is_all)
        return samples;
    struct grouping *by_event = profile_cache(profile, &by_event_cache);
    profile_lock(profile);
    if (!by_event->starts) {
        uint32_t *events = NEW(uint32_t, profile->samples.count);
        for (sample_index i = 0; i < profile->samples.count; i++)
            events[i] = profile->events[sample_context(profile, i)->event].whole;
        *by_event = grouping_of(events, profile->samples.count, (uint32_t)profile->event_count);
        free(events);
    }
    samples.indexes = grouping_members(by_event, event, &samples.count);
    profile_unlock(profile);
    return samples;
}
