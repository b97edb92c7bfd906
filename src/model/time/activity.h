/* Cost over time, in bins of equal length. */
#pragma once

#include "model/filter/selection.h"
#include "model/profile/time_ranges.h"

enum lane_kind { LANES_NONE, LANES_THREADS, LANES_CPUS };
enum { MAX_LANES = 512 };

struct activity_request {
    int bin_count;
    enum lane_kind lanes;
    function_id function; /* or NO_ID */
};

struct lane {
    char *label;
    uint64_t *bins;
};

/* Zeroed is empty. */
struct activity {
    struct activity_request request;
    uint64_t *all, *of_function; /* without lanes, only in proportion to the cost */
    VEC(struct lane) lanes;      /* the busiest threads first, or the CPUs by number */
    size_t lanes_left_out;
};

void activity_init(struct activity *activity, const struct selection *selection,
                   struct series series, const struct activity_request *request, struct job *job);
void activity_deinit(struct activity *activity);

/* Nanoseconds from the first sample to just after the last; 0 if the samples have no times. */
uint64_t profile_span(const struct profile *profile);
/* The run of bins that rises most above the mean of BINS, as its first bin and the one after. */
void activity_peak(const uint64_t *bins, int count, int *first, int *end);
