#include "model/profile/rates.h"

#include <math.h>

#define SECOND 1000000000ULL

/* A second, unless the event counts in such small steps that rare ones would round to nothing. */
static uint64_t unit_for(const struct profile_event *event, uint64_t longest)
{
    enum { FINE_PERIOD = 1000 };
    uint64_t unit = SECOND;
    if (!event->counts_nanoseconds && event->total.period / FINE_PERIOD < event->total.samples)
        while (unit < longest - longest / 10)
            unit *= 10;
    return unit;
}

static void scale_samples(struct profile *profile)
{
    struct samples *samples = &profile->samples;
    double *left_over = NEW(double, profile->bucket_count);
    /* The builder has checked the sum, which a short stretch could still push past the limit. */
    double most = (double)(UINT64_MAX / 2) / (double)MAX(samples->count, 1);
    for (bucket_id id = 0; id < profile->bucket_count; id++)
        profile->bucket_costs[id].period = 0;
    for (size_t i = 0; i < samples->count; i++) {
        const struct context *context = sample_context(profile, i);
        bucket_id bucket = samples->bucket[i];
        double exact = left_over[bucket] + (double)samples->period[i] *
                                               rate_factor(profile, context->input, context->event);
        samples->period[i] = (uint64_t)fmin(floor(exact + 0.5), most);
        left_over[bucket] = exact < most ? exact - (double)samples->period[i] : 0;
        profile->bucket_costs[bucket].period += samples->period[i];
    }
    free(left_over);
}

void profile_make_rates(struct profile *profile, const uint64_t *lengths)
{
    uint64_t longest = 0;
    for (size_t i = 0; i < profile->input_count; i++)
        longest = MAX(longest, profile->inputs[i]->rated_length = MAX(lengths[i], 1));
    struct profile_event *events = profile->events;
    for (size_t i = 0; i < profile->event_count; i++)
        events[i].rate_unit = unit_for(&events[events[i].whole], MIN(longest, UINT64_MAX / 10));
    scale_samples(profile);
    for (size_t i = 0; i < profile->event_count; i++)
        events[i].total.period = 0;
    for (bucket_id id = 0; id < profile->bucket_count; id++) {
        uint32_t event = profile->contexts[profile->buckets[id].context].event;
        events[event].total.period += profile->bucket_costs[id].period;
        if (events[event].whole != event)
            events[events[event].whole].total.period += profile->bucket_costs[id].period;
    }
}
