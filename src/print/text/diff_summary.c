#include "print/text/diff_summary.h"

#include "model/rows/diff.h"

#include <inttypes.h>

struct summary {
    const struct row_set *rows;
    const struct profile *profile;
    struct diff_runs runs;
    size_t sides;
    bool as_time;
    const char *mark;
    name_writer *append_name;
    struct text *out;
};

static void begin_line(const struct summary *summary, const char *title, size_t side)
{
    text_printf(summary->out, summary->sides > DIFF_SIDES ? "%s%s/%zu: " : "%s%s: ", summary->mark,
                title, side);
}

static void add_side(const struct summary *summary, size_t side)
{
    struct text *out = summary->out;
    struct series series = summary->rows->hists->request.series[side];
    struct cost total = summary->rows->totals[side];
    begin_line(summary, side == DIFF_OLD ? "Old" : "New", side);
    diff_format_cost(diff_mean(&summary->runs, MIN(side, DIFF_NEW), total.period), summary->as_time,
                     out);
    text_printf(out, "%s in %" PRIu64 " samples, ", series.more_inputs ? " a run" : "",
                total.samples);
    summary->append_name(out, summary->profile->inputs[series.input]->name);
    if (series.more_inputs)
        text_printf(out, " and %u more", series.more_inputs);
    text_append_char(out, '\n');
}

static void add_change(const struct summary *summary, size_t side)
{
    struct text *out = summary->out;
    const struct cost totals[] = {summary->rows->totals[DIFF_OLD], summary->rows->totals[side]};
    struct diff_change change =
        diff_costs(&summary->runs, totals[0], totals[1], totals, DIFF_ABSOLUTE);
    begin_line(summary, "Change", side);
    diff_format(&change, DIFF_ABSOLUTE, summary->as_time, out);
    if (profile_compares_sets(summary->profile)) {
        text_append_char(out, ' ');
        diff_format_margin(&change, DIFF_ABSOLUTE, summary->as_time, out);
    }
    text_append(out, " (");
    diff_format_growth(&change, out);
    text_printf(out, "), %s\n", diff_verdict(&change));
}

void diff_summarise(const struct row_set *rows, const struct question *question, const char *mark,
                    name_writer *append_name, struct text *out)
{
    const struct hists *hists = rows->hists;
    uint32_t event = hists->request.series->event;
    bool has_sets = profile_compares_sets(hists->profile);
    struct summary summary = {rows,
                              hists->profile,
                              diff_runs_of_rows(hists, rows->totals),
                              has_sets ? DIFF_SIDES : hists->request.series_count,
                              hists->profile->events[event].counts_nanoseconds,
                              mark,
                              append_name,
                              out};
    for (size_t side = 0; side < summary.sides; side++) {
        add_side(&summary, side);
        if (side != DIFF_OLD)
            add_change(&summary, side);
    }
    if (has_sets)
        text_printf(
            out, "%sVerdicts: Student's t test on the runs, with a %g%% chance of any false one\n",
            mark, 100 * FALSE_VERDICT_CHANCE);
    else
        text_printf(out, "%sOne run a side: the spread between runs is unknown\n", mark);
    if (!question->shares && diff_is_of_steady_load(hists->selection, event))
        text_printf(out, "%s%s; compare them with --shares\n", mark, steady_load_sentence);
}
