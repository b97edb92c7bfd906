/* How a cost changed between two recordings, which are inputs 0 (old) and 1 (new) of one profile.
 * Functions are matched by name when the profile is loaded, so a row of hists with the two series
 * of diff_series holds both costs; this file judges the difference. */
#pragma once

#include "model/rows/hists.h"

enum diff_side { DIFF_OLD, DIFF_NEW, DIFF_SIDES };

enum diff_basis {
    DIFF_ABSOLUTE, /* periods: an unchanged function does not move because another did */
    DIFF_SHARES,   /* each side as a share of its own total, as in perf */
};

struct diff_change {
    double period;    /* new minus old; under DIFF_SHARES, with new scaled to the old total */
    double percent;   /* that, of the old total: under DIFF_SHARES, the change in points */
    double growth;    /* that, in percent of the old cost; INFINITY if there was none */
    double noise;     /* in periods: three standard deviations of sampling alone */
    bool significant; /* beyond the noise; show the others dimmed */
};

static inline void diff_series(uint32_t event, struct series series[DIFF_SIDES])
{
    series[DIFF_OLD] = (struct series){event, DIFF_OLD};
    series[DIFF_NEW] = (struct series){event, DIFF_NEW};
}

/* Of any two costs: a row's, a branch's, a source line's. TOTALS are the two recordings'. */
struct diff_change diff_costs(struct cost old, struct cost new,
                              const struct cost totals[DIFF_SIDES], enum diff_basis basis);
/* Of a row of HISTS, whose series are those of diff_series. */
struct diff_change diff_row(const struct hists *hists, const struct hist_entry *row, bool children,
                            enum diff_basis basis);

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
/* "+35%", "12x", "new" or "gone". */
void diff_format_growth(const struct diff_change *change, struct text *out);
