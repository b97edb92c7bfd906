#include "model/rows/extra_sums.h"

#include "model/memory/data_source.h"
#include "model/profile/event_samples.h"
#include "model/profile/parallelism.h"

enum { EVEN_SCALE = 720720 }; /* 1 to 16 divide it */

struct latency_meter latency_meter_of(const struct selection *selection, struct series series)
{
    const struct profile *profile = selection->profile;
    uint64_t total = selection_total(selection, series, false).period;
    return (struct latency_meter){
        selection, profile->events[series.event].is_derived ? NULL : profile_parallelism(profile),
        total < UINT64_MAX / EVEN_SCALE ? EVEN_SCALE : 1};
}

uint64_t latency_total(const struct latency_meter *meter, struct series series)
{
    struct profile *profile = meter->selection->profile;
    struct event_samples samples = event_samples_of(profile, series.event);
    uint64_t total = 0;
    for (size_t i = 0; i < samples.count; i++) {
        sample_index sample = event_sample_at(samples, i);
        if (selection_counts_sample(meter->selection, sample) &&
            series_has(series, sample_context(profile, sample)))
            total += latency_of(meter, sample);
    }
    return total;
}

bool selection_is_parallel(const struct selection *selection)
{
    const uint16_t *parallelism = profile_parallelism(selection->profile);
    uint64_t all = 0, parallel = 0;
    for (sample_index i = 0; i < selection->profile->samples.count; i++) {
        bool counts =
            selection_counts_sample(selection, i) && !sample_context(selection->profile, i)->cause;
        all += counts;
        parallel += counts && parallelism[i] > 1;
    }
    return parallel * 100 > all;
}

void sums_add_record(uint64_t *sums, size_t count, const struct sample *sample, uint64_t period)
{
    if (__builtin_add_overflow(sums[SUM_WEIGHTS], sample->weight, &sums[SUM_WEIGHTS]))
        sums[SUM_WEIGHTS] = UINT64_MAX;
    sums[SUM_WEIGHTS + 1] += sample->weight2;
    sums[SUM_WEIGHTS + 2] += sample->weight3;
    for (enum breakdown by = 0; count == SUMS_FOR_ACCESSES && by < BREAKDOWNS; by++)
        sums[SUM_ACCESSES + by * MAX_ACCESS_CLASSES +
             access_class_of(by, sample_data_source(sample))] += period;
}
