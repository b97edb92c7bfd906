/* How far a change between two sets of runs can be from the truth: Student's t test on each run's
 * cost. The chance of any false verdict in a whole table is shared out: half goes to the total, and
 * half to the rows in proportion to their cost, so that more rows make each harder to call. */
#pragma once

#include "model/filter/selection.h"

enum diff_side { DIFF_OLD, DIFF_NEW, DIFF_SIDES };

#define FALSE_VERDICT_CHANCE 0.05

/* One side's costs, run by run. Zeroed is none. */
struct spread {
    unsigned runs;
    double mean, squares; /* of the deviations from the mean */
};

void spread_add(struct spread *spread, double cost);

/* Half the width of the interval of the change in the mean. SAMPLING is the variance that sampling
 * alone gives one run, below which no side's is believed. There are at least three
 * runs. WEIGHT is 1 for the total, or else a row's part of all rows' cost. */
double spread_margin(const struct spread sides[DIFF_SIDES], const double sampling[DIFF_SIDES],
                     double weight);

/* A side's inputs, of a profile that is a diff. */
struct series diff_side_series(const struct profile *profile, uint32_t event, enum diff_side side);

static inline bool profile_compares_sets(const struct profile *profile)
{
    return profile->options.old_runs && profile->input_count > DIFF_SIDES;
}

/* The selected totals of a diff's runs. Zeroed stands for one run a side. */
struct diff_runs {
    struct spread totals[DIFF_SIDES];
};

struct diff_runs diff_runs_of(const struct selection *selection, uint32_t event, bool relative);

/* A side's sum over its runs, as the cost of one. */
static inline uint64_t diff_mean(const struct diff_runs *runs, enum diff_side side, uint64_t sum)
{
    unsigned count = MAX(runs->totals[side].runs, 1);
    return sum / count + (2 * (sum % count) >= count);
}

/* Whether the two sides look like one steady load, recorded for different lengths of time: their
 * costs differ, but not their costs a second. */
bool diff_is_of_steady_load(const struct selection *selection, uint32_t event);
