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

struct diff_change diff_costs(struct cost old, struct cost new,
                              const struct cost totals[DIFF_SIDES], enum diff_basis basis)
{
    double old_total = (double)totals[DIFF_OLD].period;
    double new_total = (double)totals[DIFF_NEW].period;
    double before = (double)old.period;
    double after = (double)new.period;
    if (basis == DIFF_SHARES && old_total > 0 && new_total > 0)
        after *= old_total / new_total;
    struct diff_change change = {.period = after - before};
    change.percent = 100 * change.period / MAX(old_total > 0 ? old_total : new_total, 1);
    if (before > 0)
        change.growth = 100 * change.period / before;
    else
        change.growth = after > 0 ? INFINITY : 0;
    change.noise = DEVIATIONS * sqrt(variance(before, old.samples) + variance(after, new.samples));
    change.significant = fabs(change.period) > change.noise;
    return change;
}

static struct cost row_cost(const struct hist_entry *row, enum diff_side side, bool children)
{
    return children ? row->values[side].children : row->values[side].self;
}

struct diff_change diff_row(const struct hists *hists, const struct hist_entry *row, bool children,
                            enum diff_basis basis)
{
    return diff_costs(row_cost(row, DIFF_OLD, children), row_cost(row, DIFF_NEW, children),
                      hists->totals, basis);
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
        ranked[i] = (struct ranked_row){diff_row(hists, rows[i], children, basis), rows[i], i};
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
