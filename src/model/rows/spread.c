#include "model/rows/spread.h"

#include "base/student.h"

#include <math.h>

void spread_add(struct spread *spread, double cost)
{
    double before = cost - spread->mean;
    spread->mean += before / ++spread->runs;
    spread->squares += before * (cost - spread->mean);
}

double spread_margin(const struct spread sides[DIFF_SIDES], const double sampling[DIFF_SIDES],
                     double weight)
{
    /* Smaller chances are beyond the precision of the distribution's sum. */
    const double least_chance = 1e-12;
    /* An unchanged program varies alike on both sides, so their runs give one estimate. */
    const struct spread *old = &sides[DIFF_OLD], *new = &sides[DIFF_NEW];
    unsigned freedom = old->runs + new->runs - 2;
    double of_run = (old->squares + new->squares) / freedom;
    double variance =
        MAX(of_run, sampling[DIFF_OLD]) / old->runs + MAX(of_run, sampling[DIFF_NEW]) / new->runs;
    double chance = MAX(FALSE_VERDICT_CHANCE / 2 * MIN(weight, 1), least_chance);
    return student_limit(chance, freedom) * sqrt(variance);
}

struct series diff_side_series(const struct profile *profile, uint32_t event, enum diff_side side)
{
    uint32_t old_runs = profile->options.old_runs;
    if (!old_runs)
        return (struct series){event, side};
    return side == DIFF_OLD
               ? (struct series){event, 0, old_runs - 1}
               : (struct series){event, old_runs, (uint32_t)profile->input_count - old_runs - 1};
}

struct diff_runs diff_runs_of(const struct selection *selection, uint32_t event, bool relative)
{
    const struct profile *profile = selection->profile;
    struct diff_runs runs = {0};
    for (uint32_t input = 0; profile_compares_sets(profile) && input < profile->input_count;
         input++)
        spread_add(
            &runs.totals[input >= profile->options.old_runs],
            (double)selection_total(selection, (struct series){event, input}, relative).period);
    return runs;
}

/* A command's length is its own doing, unless it was stopped from outside. */
static bool was_cut_short(const struct recording *recording)
{
    static const char *const targets[] = {"-p", "--pid", "-t", "--tid", "-a", "--all-cpus"};
    const struct features *features = &recording->features;
    /* Beside a command that perf followed, such a word is that command's own. */
    for (size_t i = 0; i < ARRAY_SIZE(targets) && !recording_follows_command(recording); i++)
        if (features_have_word(features, targets[i]))
            return true;
    return features_have_word(features, "timeout") || features_have_word(features, "sleep") ||
           features_have_word(features, "--max-size");
}

/* Whether the sides' shares of the sampled functions differ little more than sampling explains. */
static bool have_one_shape(const struct selection *selection, const struct series sides[DIFF_SIDES])
{
    const double most_moved = 0.03;
    const struct profile *profile = selection->profile;
    uint32_t function_count = profile->functions.count;
    double(*counts)[DIFF_SIDES] = xcalloc(function_count, sizeof *counts), totals[DIFF_SIDES] = {0};
    for (bucket_id i = 0; i < profile->bucket_count; i++) {
        const struct bucket *bucket = &profile->buckets[i];
        for (int side = 0; side < DIFF_SIDES; side++) {
            if (!series_has(sides[side], &profile->contexts[bucket->context]))
                continue;
            double samples = (double)selection_bucket_cost(selection, i).samples;
            counts[profile_frame(profile, bucket->frame)->function][side] += samples;
            totals[side] += samples;
        }
    }
    bool is_alike = totals[DIFF_OLD] && totals[DIFF_NEW];
    for (uint32_t i = 0; is_alike && i < function_count; i++) {
        double old = counts[i][DIFF_OLD] / totals[DIFF_OLD];
        double new = counts[i][DIFF_NEW] / totals[DIFF_NEW];
        double deviation =
            sqrt(old * (1 - old) / totals[DIFF_OLD] + new *(1 - new) / totals[DIFF_NEW]);
        is_alike = fabs(new - old) <= most_moved + 3 * deviation;
    }
    free(counts);
    return is_alike;
}

bool diff_is_of_steady_load(const struct selection *selection, uint32_t event)
{
    const double least_difference = 1.2, most_drift = 1.1;
    const struct profile *profile = selection->profile;
    struct series sides[DIFF_SIDES];
    double lengths[DIFF_SIDES] = {0}, rates[DIFF_SIDES];
    bool all_cut_short = true;
    for (int side = 0; side < DIFF_SIDES; side++) {
        sides[side] = diff_side_series(profile, event, side);
        for (uint32_t run = 0; run <= sides[side].more_inputs; run++) {
            const struct input *input = profile->inputs[sides[side].input + run];
            lengths[side] += (double)(input->last_time - input->first_time);
            all_cut_short &= was_cut_short(input->recording);
        }
        rates[side] = (double)selection_total(selection, sides[side], false).period / lengths[side];
        lengths[side] /= sides[side].more_inputs + 1;
    }
    return !filters_have(&selection->filters, FILTER_TIME) && MIN(lengths[0], lengths[1]) > 0 &&
           MAX(lengths[0], lengths[1]) > least_difference * MIN(lengths[0], lengths[1]) &&
           MAX(rates[0], rates[1]) < most_drift * MIN(rates[0], rates[1]) &&
           (all_cut_short || have_one_shape(selection, sides));
}
