#include "print/export/diff_svg.h"

#include "print/export/flame_svg.h"

#include <math.h>

/* The size of the costlier side. Means and shares are fractions, which this keeps apart. */
#define WHOLE_SIZE 0x1p40

struct compared {
    struct cost costs[DIFF_SIDES];
    uint64_t size;
};

struct comparison {
    struct flame_style style;
    struct diff_runs runs;
    enum diff_basis basis;
    const struct cost *totals; /* by side */
    struct compared *nodes;    /* the one for all comes first */
};

static const struct comparison *comparison_of(const struct flame_style *style)
{
    return (const struct comparison *)style;
}

static struct compared *compared_at(const struct comparison *comparison, uint32_t node)
{
    return &comparison->nodes[node + 1];
}

/* What turns each side's periods into sizes. */
static void find_scales(const struct comparison *comparison, double scales[DIFF_SIDES])
{
    double largest = 1;
    for (int side = 0; side < DIFF_SIDES; side++) {
        scales[side] = 1.0 / MAX(comparison->runs.totals[side].runs, 1);
        largest = fmax(largest, (double)comparison->totals[side].period * scales[side]);
    }
    for (int side = 0; side < DIFF_SIDES; side++)
        scales[side] = comparison->basis == DIFF_SHARES
                           ? WHOLE_SIZE / (double)MAX(comparison->totals[side].period, 1)
                           : WHOLE_SIZE * scales[side] / largest;
}

static void add_up(struct comparison *comparison)
{
    const struct stack_export *stacks = comparison->style.stacks;
    double scales[DIFF_SIDES];
    find_scales(comparison, scales);
    comparison->nodes = NEW(struct compared, stacks->node_count + 1);
    vec_each (part, &stacks->parts)
        cost_add(&compared_at(comparison, part->node)->costs[part->series], part->cost);
    for (uint32_t i = 0; i < stacks->node_count; i++) {
        struct compared *own = compared_at(comparison, i);
        double size = fmax((double)own->costs[DIFF_OLD].period * scales[DIFF_OLD],
                           (double)own->costs[DIFF_NEW].period * scales[DIFF_NEW]);
        own->size = (uint64_t)round(size);
    }
    for (uint32_t i = stacks->node_count; i--;) {
        const struct compared *child = compared_at(comparison, i);
        struct compared *parent = compared_at(comparison, stacks->nodes[i].parent);
        parent->size += child->size;
        for (int side = 0; side < DIFF_SIDES; side++)
            cost_add(&parent->costs[side], child->costs[side]);
    }
}

static uint64_t size_of(const struct flame_style *style, uint32_t node)
{
    return compared_at(comparison_of(style), node)->size;
}

static struct diff_change change_at(const struct comparison *comparison, uint32_t node)
{
    const struct cost *costs = compared_at(comparison, node)->costs;
    return diff_costs(&comparison->runs, costs[DIFF_OLD], costs[DIFF_NEW], comparison->totals,
                      comparison->basis);
}

static void append_cost(const struct flame_style *style, uint32_t node, struct text *out)
{
    const struct comparison *comparison = comparison_of(style);
    bool as_time = style->stacks->event->counts_nanoseconds;
    for (int side = 0; side < DIFF_SIDES; side++) {
        uint64_t period = compared_at(comparison, node)->costs[side].period;
        text_append(out, side == DIFF_NEW ? " → " : "");
        if (comparison->basis == DIFF_SHARES)
            text_printf(out, "%.2f%%", percent_of(period, comparison->totals[side].period));
        else
            diff_format_cost(diff_mean(&comparison->runs, side, period), as_time, out);
    }
    struct diff_change change = change_at(comparison, node);
    text_append(out, ", ");
    diff_format(&change, comparison->basis, as_time, out);
    text_append(out, " ");
    diff_format_margin(&change, comparison->basis, as_time, out);
    text_append(out, " (");
    diff_format_growth(&change, out);
    text_printf(out, "), %s", diff_verdict(&change));
}

/* The deeper the colour, the more of the box the change is. */
static void append_colour(const struct flame_style *style, uint32_t node, struct text *out)
{
    enum { RED = 4, BLUE = 215 };
    struct diff_change change = change_at(comparison_of(style), node);
    double part = change.period > 0 ? 1 - 100 / (100 + change.growth) : -change.growth / 100;
    if (change.significant)
        text_printf(out, "hsl(%d,85%%,%.0f%%)", change.period > 0 ? RED : BLUE, 86 - 24 * part);
    else
        text_append(out, "#e2e2e2");
}

static void append_side(const struct profile *profile, struct series series, struct text *out)
{
    text_append(out, profile->inputs[series.input]->name);
    if (series.more_inputs)
        text_printf(out, " and %u more", series.more_inputs);
}

#define LEGEND                                                                                     \
    "Red is worse, blue is better, grey is noise. A stack is as wide as its costlier side."

void write_diff_svg(const struct diff_export *request)
{
    const struct hists *hists = request->rows->hists;
    const struct series *sides = hists->request.series;
    /* No command is the root unasked, since a program may be renamed between its builds. */
    struct stack_request asked = {hists->selection, sides, DIFF_SIDES,
                                  .roots = hists->selection->roots ?: ROOTS_NONE,
                                  .job = request->job};
    struct stack_export stacks;
    if (!stack_export_init(&stacks, &asked))
        return;
    struct text subject = {0};
    append_side(hists->profile, sides[DIFF_OLD], &subject);
    text_append(&subject, " → ");
    append_side(hists->profile, sides[DIFF_NEW], &subject);
    bool relative = request->plan->question->relative;
    struct comparison comparison = {
        {size_of, append_cost, append_colour, &stacks, text_string(&subject),
         profile_compares_sets(hists->profile) ? LEGEND
                                               : LEGEND
             " With one run a side, the spread between runs is unknown."},
        diff_runs_of(hists->selection, sides->event, relative),
        request->plan->question->shares ? DIFF_SHARES : DIFF_ABSOLUTE,
        relative ? hists->relative_totals : hists->totals,
    };
    add_up(&comparison);
    flame_svg_write(&comparison.style, request->stream);
    free(comparison.nodes);
    text_deinit(&subject);
    stack_export_deinit(&stacks);
}
