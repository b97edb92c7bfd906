/* perfdrill diff */
#include "cli/answer.h"
#include "cli/exploring.h"
#include "cli/process.h"
#include "model/rows/events.h"
#include "model/rows/regressions.h"
#include "print/text/diff_table.h"

#include <errno.h>

struct diff_options {
    struct diff_layout layout;
    double fail_above; /* negative if not asked for */
};

static bool parse_weights(struct diff_layout *layout, const char *text, struct error *error)
{
    layout->computation = COMPUTE_WEIGHTED;
    for (int side = 0; side < DIFF_SIDES; side++) {
        char *end;
        errno = 0;
        layout->weights[side] = strtoll(text, &end, 10);
        if (errno || layout->weights[side] <= 0 || *end != (side == DIFF_OLD ? ',' : '\0'))
            return error_set(error, "wdiff takes two positive weights, as in wdiff:1,2");
        text = end + 1;
    }
    return true;
}

static const char *const computations[] = {"absolute", "delta", "delta-abs",
                                           "ratio",    "wdiff", NULL};

static bool parse_computation(void *field, const char *value, struct error *error)
{
    struct diff_layout *layout = field;
    if (!strncmp(value, "wdiff:", strlen("wdiff:")))
        return parse_weights(layout, value + strlen("wdiff:"), error);
    int place = option_pick(computations, value, error);
    if (place == COMPUTE_WEIGHTED)
        return parse_weights(layout, "", error);
    layout->computation = (enum diff_computation)MAX(place, 0);
    return place >= 0;
}

static bool report_regressions(const struct row_set *rows, const struct question *question,
                               double limit)
{
    const struct hists *hists = rows->hists;
    const char *event = hists->profile->events[hists->request.series->event].name;
    regression_list found =
        regressions_find(rows, question->shares ? DIFF_SHARES : DIFF_ABSOLUTE, limit);
    struct text name = {0};
    vec_each (regression, &found) {
        text_clear(&name);
        regression_name(hists, regression, &name);
        complain("regression: %s grew by %.1f%% of the old total of %s; --fail-above allows %g%%",
                 text_string(&name), regression->percent, event, limit);
    }
    bool regressed = found.count;
    text_deinit(&name);
    vec_deinit(&found);
    return regressed;
}

static bool print_event(struct settings *settings, const struct diff_options *options,
                        const struct answer *answer, uint32_t event)
{
    struct series series[MAX_INPUTS];
    for (uint32_t input = 0; input < settings->inputs.count; input++)
        series[input] = (struct series){event, input};
    struct hists_request request = row_plan_request(&answer->plan, series, settings->inputs.count);
    struct hists *hists = hists_create(answer->loaded.selection, &request, &settings->job);
    struct row_set rows;
    row_set_init(&rows, hists, &settings->question);
    print_diff_table(&rows, &answer->plan, &options->layout, stdout);
    fflush(stdout);
    bool regressed = options->fail_above >= 0 &&
                     report_regressions(&rows, &settings->question, options->fail_above);
    row_set_deinit(&rows);
    hists_destroy(hists);
    return regressed;
}

static bool one_side_is_empty(const struct selection *selection, uint32_t event)
{
    enum diff_side side = diff_empty_side(selection, event);
    if (side < DIFF_SIDES)
        complain("warning: %s has no samples of %s to compare",
                 selection->profile->inputs[side]->name, selection->profile->events[event].name);
    return side < DIFF_SIDES;
}

/* The first input from FIRST on that has EVENT, or their number. */
static size_t input_with(const struct profile *profile, size_t first, uint32_t event)
{
    while (first < profile->input_count && !profile_event_in(profile, first, event))
        first++;
    return first;
}

static int print_events(struct settings *settings, const struct diff_options *options,
                        const struct answer *answer)
{
    const struct selection *selection = answer->loaded.selection;
    const struct profile *profile = selection->profile;
    struct error error;
    uint32_t only = answer->event;
    if (only == NO_ID && !events_check_count(profile, false, &error))
        return command_failed(&error);
    size_t printed = 0;
    size_t empty = 0;
    bool regressed = false;
    for (uint32_t event = 0; event < profile->event_count; event++) {
        if (only == NO_ID ? !event_is_usual(profile, event)
                          : event != only || !profile->events[event].total.samples)
            continue;
        bool in_old = profile_event_in(profile, DIFF_OLD, event);
        if (in_old && input_with(profile, DIFF_NEW, event) < profile->input_count) {
            fputs(printed++ ? "\n" : "", stdout);
            regressed |= print_event(settings, options, answer, event);
            if (options->fail_above >= 0 || !settings->quiet)
                empty += one_side_is_empty(selection, event);
        } else if (!settings->quiet) {
            size_t owner = input_with(profile, 0, event);
            bool is_alone = input_with(profile, owner + 1, event) == profile->input_count;
            complain(
                is_alone ? "warning: only %s has the event %s" : "warning: %s lacks the event %s",
                profile->inputs[is_alone && owner < profile->input_count ? owner : DIFF_OLD]->name,
                profile->events[event].name);
        }
    }
    if (!printed)
        complain("the recordings have no sampled event in common; record both with the same -e");
    bool unchecked = options->fail_above >= 0 && empty == printed;
    return printed && !regressed && !unchecked ? STATUS_OK : STATUS_FAILED;
}

static int print_diff(struct settings *settings, const struct diff_options *options)
{
    if (options->fail_above >= 0)
        process_outlive_reader();
    struct answer answer;
    int status = answer_load(&answer, settings, FORM_DIFF, 0);
    if (status == STATUS_OK) {
        load_print_headers(settings, answer.loaded.profile);
        load_warn(settings, answer.loaded.selection);
        status = print_events(settings, options, &answer);
    }
    return answer_finish(&answer, status);
}

static int run(struct settings *settings, void *data)
{
    struct diff_options *options = data;
    word_list *inputs = &settings->inputs;
    vec_each (operand, &settings->operands)
        vec_push(inputs, *operand);
    if (!inputs->count)
        vec_each (path, &settings->configured_inputs)
            vec_push(inputs, *path);
    if (inputs->count < DIFF_SIDES) {
        const char *new = inputs->count ? inputs->items[0] : "perf.data";
        inputs->count = 0;
        vec_push(inputs, "perf.data.old");
        vec_push(inputs, new);
    }
    if (settings->header_only)
        return load_header_only(settings);

    struct diff_layout *layout = &options->layout;
    bool has_several = inputs->count > DIFF_SIDES;
    if (layout->order >= inputs->count)
        return command_misused(settings, "--order: the recordings are numbered 0 to %zu",
                               inputs->count - 1);
    if (has_several && options->fail_above >= 0)
        return command_misused(settings, "--fail-above takes two recordings, the old and the new");
    if (layout->show_formula && layout->computation == COMPUTE_OURS)
        layout->computation = COMPUTE_DELTA_ABS;
    bool only_as_text = options->fail_above >= 0 || layout->computation != COMPUTE_OURS ||
                        layout->separator || layout->show_periods || layout->baseline_only ||
                        settings->header || layout->order != DIFF_NEW || has_several;
    if (only_as_text && settings->explorer == CHOICE_YES)
        return command_misused(settings, "--fail-above, --header, -c, -t, -p, -b, -F, -o and a "
                                         "third recording are for text");
    return wants_explorer(settings, only_as_text) ? run_explorer(settings, NULL)
                                                  : print_diff(settings, options);
}

static void init(void *data)
{
    *(struct diff_options *)data =
        (struct diff_options){.layout.order = DIFF_NEW, .fail_above = -1};
}

#define FIELD(parser, field) OPTION_FIELD(parser, struct diff_options, field)

static const struct option_spec rows[] = {
    {"fail-above", 0, "PERCENT",
     "exit with status 1 if the total or a row grew, beyond noise, by more than this share of the "
     "old total",
     FIELD(option_percent, fail_above)},
    {"compute", 'c', "KIND", "print perf's columns; wdiff takes weights, as in wdiff:1,2",
     FIELD(parse_computation, layout), .values = computations},
    {"period", 'p', NULL, "also print the periods", FIELD(option_bool, layout.show_periods)},
    {"formula", 'F', NULL, "print perf's columns, and how each is computed",
     FIELD(option_bool, layout.show_formula)},
    {"order", 'o', "N", "order the rows by the change in the Nth NEW (1), or with 0 by OLD's cost",
     FIELD(option_unsigned, layout.order)},
    {"baseline-only", 'b', NULL, "print only rows that the old recording has",
     FIELD(option_bool, layout.baseline_only)},
    {"field-separator", 't', "TEXT", "put TEXT between columns, and no padding",
     FIELD(option_string, layout.separator)},
    {0},
};

const struct command diff_command = {
    .name = "diff",
    .summary = "Compare recordings",
    .usage = "[OPTIONS] [[OLD] NEW...]",
    .description = "OLD is perf.data.old and NEW is perf.data unless they are named. Functions are "
                   "matched by name, so the binaries may have been rebuilt. Costs are compared as "
                   "they are, so both recordings should hold the same amount of work; if they do "
                   "not, use --shares. Each of several NEW is compared with OLD, as text.",
    .shared = SHARED_PROFILE | SHARED_EXPLORER,
    .asker = ASKED_BY_DIFF,
    .tables = {{"Text", rows}},
    .refused = "D,dump-raw-trace m,modules cycles-hist stream",
    .max_operands = MAX_INPUTS,
    .options_size = sizeof(struct diff_options),
    .init = init,
    .run = run,
};
