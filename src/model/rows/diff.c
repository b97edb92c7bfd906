#include "model/rows/diff.h"

#include "model/rows/hists_sort.h"

#include <math.h>

/* A report has hundreds of rows, so the usual two deviations would mark some by chance. */
#define DEVIATIONS 3.0

/* Samples arrive by chance, so a count's variance is the count; each weighs the mean period. */
static double variance(double period, uint64_t samples)
{
    return samples ? period * period / (double)samples : 0;
}

size_t diff_series(const struct profile *profile, uint32_t event,
                   struct series series[MAX_DIFF_SERIES])
{
    size_t count = 0;
    for (int side = 0; side < DIFF_SIDES; side++)
        series[count++] = diff_side_series(profile, event, side);
    for (uint32_t input = 0; profile_compares_sets(profile) && input < profile->input_count;
         input++)
        series[count++] = (struct series){event, input};
    return count;
}

static enum diff_side side_of_run(const struct hists *hists, size_t run)
{
    return run < hists->profile->options.old_runs ? DIFF_OLD : DIFF_NEW;
}

struct diff_runs diff_runs_of_rows(const struct hists *hists, const struct cost *totals)
{
    struct diff_runs runs = {0};
    for (size_t run = 0; profile_compares_sets(hists->profile) && run < hists->profile->input_count;
         run++)
        spread_add(&runs.totals[side_of_run(hists, run)], (double)totals[DIFF_SIDES + run].period);
    return runs;
}

/* TOTALS are one run's. */
static struct diff_change change_between(double before, double after,
                                         const double totals[DIFF_SIDES], double noise)
{
    double base = MAX(totals[DIFF_OLD] > 0 ? totals[DIFF_OLD] : totals[DIFF_NEW], 1);
    struct diff_change change = {after - before, 100 * (after - before) / base, .noise = noise,
                                 100 * noise / base, fabs(after - before) > noise};
    if (before > 0)
        change.growth = 100 * change.period / before;
    else
        change.growth = after > 0 ? INFINITY : 0;
    return change;
}

static struct diff_change judge_sets(const struct diff_runs *runs,
                                     const struct spread sides[DIFF_SIDES],
                                     const struct cost sums[DIFF_SIDES], double weight)
{
    double sampling[DIFF_SIDES], totals[DIFF_SIDES];
    for (int side = 0; side < DIFF_SIDES; side++) {
        sampling[side] = variance(sides[side].mean, sums[side].samples) * sides[side].runs;
        totals[side] = runs->totals[side].mean;
    }
    return change_between(sides[DIFF_OLD].mean, sides[DIFF_NEW].mean, totals,
                          spread_margin(sides, sampling, weight));
}

static struct diff_change judge_sums(const struct diff_runs *runs,
                                     const struct cost sums[DIFF_SIDES],
                                     const struct cost totals[DIFF_SIDES], enum diff_basis basis)
{
    struct spread sides[DIFF_SIDES];
    double all = 0, own = 0;
    for (int side = 0; side < DIFF_SIDES; side++) {
        const struct spread *whole = &runs->totals[side];
        double mean = (double)sums[side].period / whole->runs;
        double part = whole->mean > 0 ? mean / whole->mean : 0;
        sides[side] = (struct spread){whole->runs, mean, part * part * whole->squares};
        if (basis == DIFF_SHARES && totals[DIFF_OLD].period)
            sides[side] =
                (struct spread){whole->runs, percent_of(sums[side].period, totals[side].period) /
                                                 100 * runs->totals[DIFF_OLD].mean};
        all += (double)totals[side].period;
        own += (double)sums[side].period;
    }
    return judge_sets(runs, sides, sums, all > 0 ? own / all : 1);
}

struct diff_change diff_costs(const struct diff_runs *runs, struct cost old, struct cost new,
                              const struct cost totals[DIFF_SIDES], enum diff_basis basis)
{
    if (runs->totals[DIFF_OLD].runs)
        return judge_sums(runs, (struct cost[]){old, new}, totals, basis);
    const double wholes[] = {(double)totals[DIFF_OLD].period, (double)totals[DIFF_NEW].period};
    double before = (double)old.period;
    double after = (double)new.period;
    if (basis == DIFF_SHARES && wholes[DIFF_OLD] > 0 && wholes[DIFF_NEW] > 0)
        after *= wholes[DIFF_OLD] / wholes[DIFF_NEW];
    return change_between(before, after, wholes,
                          DEVIATIONS *
                              sqrt(variance(before, old.samples) + variance(after, new.samples)));
}

static struct cost row_cost(const struct hist_entry *row, size_t series, bool children)
{
    return children ? row->values[series].children : row->values[series].self;
}

struct diff_change diff_row(const struct hists *hists, const struct cost *totals,
                            const struct hist_entry *row, bool children, enum diff_basis basis)
{
    const struct cost sums[] = {row_cost(row, DIFF_OLD, children),
                                row_cost(row, DIFF_NEW, children)};
    struct diff_runs runs = diff_runs_of_rows(hists, totals);
    if (!profile_compares_sets(hists->profile))
        return diff_costs(&runs, sums[DIFF_OLD], sums[DIFF_NEW], totals, basis);
    struct spread sides[DIFF_SIDES] = {0};
    for (size_t run = 0; run < hists->profile->input_count; run++) {
        double cost = (double)row_cost(row, DIFF_SIDES + run, children).period;
        if (basis == DIFF_SHARES && totals[DIFF_OLD].period && totals[DIFF_SIDES + run].period)
            cost *= runs.totals[DIFF_OLD].mean / (double)totals[DIFF_SIDES + run].period;
        spread_add(&sides[side_of_run(hists, run)], cost);
    }
    double all = children ? hists->children_sum : hists->self_sum;
    return judge_sets(&runs, sides, sums,
                      ((double)sums[DIFF_OLD].period + (double)sums[DIFF_NEW].period) /
                          MAX(all, 1));
}

int diff_change_order(const struct diff_change *a, const struct diff_change *b)
{
    if (a->significant != b->significant)
        return a->significant ? -1 : 1;
    return COMPARE(fabs(b->period), fabs(a->period));
}

struct ranked_row {
    struct diff_change change;
    struct hist_entry *row;
    size_t rank;
};

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked_row *a = left;
    const struct ranked_row *b = right;
    int order = diff_change_order(&a->change, &b->change);
    return order ? order : COMPARE(a->rank, b->rank);
}

void diff_sort_rows(const struct hists *hists, struct hist_entry **rows, size_t count,
                    bool children, enum diff_basis basis)
{
    struct hists_order by_cost = {&metrics[children ? METRIC_CHILDREN : METRIC_OVERHEAD], DIFF_NEW,
                                  false};
    hists_sort_rows(hists, rows, count, &by_cost, 1);
    struct ranked_row *ranked = NEW(struct ranked_row, count);
    for (size_t i = 0; i < count; i++)
        ranked[i] = (struct ranked_row){diff_row(hists, hists->totals, rows[i], children, basis),
                                        rows[i], i};
    qsort(ranked, count, sizeof *ranked, compare_ranked);
    for (size_t i = 0; i < count; i++)
        rows[i] = ranked[i].row;
    free(ranked);
}

void diff_format_cost(uint64_t period, bool as_time, struct text *out)
{
    if (as_time) {
        metric_format(&metrics[METRIC_SELF_TIME], &(struct hist_values){.self.period = period}, 0,
                      out);
        return;
    }
    if (period < 10000) {
        text_append_decimal(out, period, 0, ' ');
        return;
    }
    const char *unit = "KMGTPE";
    double scaled = (double)period / 1000;
    for (; scaled >= 999.95; scaled /= 1000)
        unit++;
    text_printf(out, "%.1f%c", scaled, *unit);
}

void diff_format(const struct diff_change *change, enum diff_basis basis, bool as_time,
                 struct text *out)
{
    if (basis == DIFF_SHARES) {
        text_printf(out, "%+.2f%%", change->percent);
        return;
    }
    if (change->period == 0) {
        text_append_char(out, '0');
        return;
    }
    text_append_char(out, change->period < 0 ? '-' : '+');
    double size = fabs(change->period);
    diff_format_cost(size < 0x1p64 ? (uint64_t)size : UINT64_MAX, as_time, out);
}

void diff_format_margin(const struct diff_change *change, enum diff_basis basis, bool as_time,
                        struct text *out)
{
    text_append(out, "±");
    if (basis == DIFF_SHARES)
        text_printf(out, "%.2f%%", change->noise_percent);
    else
        diff_format_cost(change->noise < 0x1p64 ? (uint64_t)change->noise : UINT64_MAX, as_time,
                         out);
}

const char *diff_verdict(const struct diff_change *change)
{
    return !change->significant ? "noise" : change->period > 0 ? "worse" : "better";
}

const char steady_load_sentence[] = "These look like one steady load, recorded for different times";

void diff_format_growth(const struct diff_change *change, struct text *out)
{
    if (isinf(change->growth))
        text_append(out, "new");
    else if (change->growth <= -100)
        text_append(out, "gone");
    else if (change->growth >= 900)
        text_printf(out, "%.0fx", 1 + change->growth / 100);
    else
        text_printf(out, change->growth == 0 ? "%.0f%%" : "%+.0f%%", change->growth);
}
