/* How a cost changed between two recordings, or two sets of runs, that are inputs of one profile.
 * Functions are matched when the profile is loaded, so a row of hists with the series of
 * diff_series holds both costs; this file judges the difference. */
#pragma once

#include "model/rows/hists.h"
#include "model/rows/spread.h"

enum diff_basis {
    DIFF_ABSOLUTE, /* periods: an unchanged function does not move because another did */
    DIFF_SHARES,   /* each side as a share of its own total, as in perf */
};

struct diff_change {
    double
        period; /* new minus old, of one run; under DIFF_SHARES, with new scaled to the old total */
    double percent;       /* that, of the old total: under DIFF_SHARES, the change in points */
    double growth;        /* that, in percent of the old cost; INFINITY if there was none */
    double noise;         /* in periods: how far the change may be from the truth, either way */
    double noise_percent; /* that, of the old total */
    bool significant;     /* beyond the noise; show the others dimmed */
};

enum { MAX_DIFF_SERIES = DIFF_SIDES + MAX_INPUTS };

/* The two sides, and after them each run if there are sets. Returns their number. */
size_t diff_series(const struct profile *profile, uint32_t event,
                   struct series series[MAX_DIFF_SERIES]);
/* TOTALS are by series. */
struct diff_runs diff_runs_of_rows(const struct hists *hists, const struct cost *totals);

/* Of any two sums over the RUNS: a branch's, a source line's. Each run's part is not known, so they
 * are taken to vary as the totals do. */
struct diff_change diff_costs(const struct diff_runs *runs, struct cost old, struct cost new,
                              const struct cost totals[DIFF_SIDES], enum diff_basis basis);
/* Of a row of HISTS, whose series, like TOTALS, are those of diff_series. */
struct diff_change diff_row(const struct hists *hists, const struct cost *totals,
                            const struct hist_entry *row, bool children, enum diff_basis basis);

/* For sorting: significant changes first, and within each kind the largest, up or down. */
int diff_change_order(const struct diff_change *a, const struct diff_change *b);
/* Sorts a list of the rows of HISTS that way, then by cost and keys. */
void diff_sort_rows(const struct hists *hists, struct hist_entry **rows, size_t count,
                    bool children, enum diff_basis basis);

/* "120 ms" if AS_TIME, or else "1.2M". */
void diff_format_cost(uint64_t period, bool as_time, struct text *out);
/* Signed and not padded: "+120 ms" if AS_TIME, or else "+1.2M"; under DIFF_SHARES "+3.10%". */
void diff_format(const struct diff_change *change, enum diff_basis basis, bool as_time,
                 struct text *out);
/* The interval about it, such as "±12 ms". */
void diff_format_margin(const struct diff_change *change, enum diff_basis basis, bool as_time,
                        struct text *out);
/* "worse", "better" or "noise". */
const char *diff_verdict(const struct diff_change *change);
/* For diff_is_of_steady_load. */
extern const char steady_load_sentence[];
/* "+35%", "12x", "new" or "gone". */
void diff_format_growth(const struct diff_change *change, struct text *out);
