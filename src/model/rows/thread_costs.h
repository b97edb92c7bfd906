/* Which threads the selected samples came from. */
#pragma once

#include "model/filter/selection.h"

struct thread_cost {
    int32_t tid;
    uint32_t comm; /* a string id: the name that it had for most samples */
    uint64_t period, comm_period;
};

typedef VEC(struct thread_cost) thread_costs;

/* Costliest first. BUCKETS, unless NULL, is nonzero for each bucket to count. */
thread_costs thread_costs_of(const struct selection *selection, struct series series,
                             const uint8_t *buckets);
