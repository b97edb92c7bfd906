/* What rows add up beside their cost, and only when a column asks: see enum extra_sum. The caller
 * holds the profile's lock. */
#pragma once

#include "model/filter/selection.h"
#include "model/machine/full_sample.h"
#include "model/memory/access_classes.h"
#include "model/profile/metric.h"

/* How many of the sums a kind of column needs, from the first. */
enum {
    SUMS_FOR_LATENCY = SUM_WEIGHTS,
    SUMS_FOR_WEIGHTS = SUM_ACCESSES,
    SUMS_FOR_ACCESSES = SUM_ACCESSES + BREAKDOWNS * MAX_ACCESS_CLASSES,
};

static inline uint64_t access_sum(const struct hist_values *values, enum breakdown by,
                                  unsigned class)
{
    return values->sums[SUM_ACCESSES + by * MAX_ACCESS_CLASSES + class];
}

/* A sample's latency is its period over its parallelism, scaled so that a period of 1 survives the
 * division. Only shares of it are shown. */
struct latency_meter {
    const struct selection *selection;
    const uint16_t *parallelism; /* NULL for a derived event, which is elapsed time already */
    uint64_t scale;
};

struct latency_meter latency_meter_of(const struct selection *selection, struct series series);

static inline uint64_t latency_of(const struct latency_meter *meter, sample_index sample)
{
    return selection_sample_cost(meter->selection, sample).period * meter->scale /
           (meter->parallelism ? meter->parallelism[sample] : 1);
}

/* Like selection_total, not relative. */
uint64_t latency_total(const struct latency_meter *meter, struct series series);
/* Whether more than a hundredth of the samples were taken while several threads ran. */
bool selection_is_parallel(const struct selection *selection);

/* Adds to the first COUNT sums what follows from a sample's record. */
void sums_add_record(uint64_t *sums, size_t count, const struct sample *sample, uint64_t period);
