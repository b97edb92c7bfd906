/* perfdrill diff */
#include "base/output_file.h"
#include "cli/answer.h"
#include "cli/dumping.h"
#include "cli/exploring.h"
#include "cli/process.h"
#include "cli/run_sets.h"
#include "model/rows/events.h"
#include "model/rows/regressions.h"
#include "print/export/export_diff.h"
#include "print/text/diff_table.h"

#include <errno.h>

struct diff_options {
    struct diff_layout layout;
    double fail_above; /* negative if not asked for */
    word_list sets[DIFF_SIDES];
    struct string_pool run_paths;
    const struct diff_format *format; /* NULL for text */
    const char *output;
    FILE *stream;
    bool dumps;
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

static bool parse_format(void *field, const char *name, struct error *error)
{
    const struct diff_format **format = field;
    struct text names = {0};
    for (*format = diff_formats; (*format)->name && strcasecmp((*format)->name, name); ++*format)
        text_printf(&names, "%s%s", names.length ? ", " : "", (*format)->name);
    bool found =
        (*format)->name || error_set(error, "'%s' is not one of %s", name, text_string(&names));
    text_deinit(&names);
    return found;
}

static const struct diff_format *format_by_suffix(const char *path)
{
    const char *suffix = strrchr(path, '.');
    for (const struct diff_format *format = diff_formats; suffix && format->name; format++)
        if (!strcasecmp(suffix, format->suffix))
            return format;
    return NULL;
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
                        const struct answer *answer, uint32_t event, bool is_first)
{
    struct series series[MAX_DIFF_SERIES];
    size_t count = diff_series(answer->loaded.profile, event, series);
    for (; count < settings->inputs.count; count++)
        series[count] = (struct series){event, (uint32_t)count};
    struct hists_request request = row_plan_request(&answer->plan, series, count);
    struct hists *hists = hists_create(answer->loaded.selection, &request, &settings->job);
    struct row_set rows;
    row_set_init(&rows, hists, &settings->question);
    if (!options->format) {
        fputs(is_first ? "" : "\n", options->stream);
        print_diff_table(&rows, &answer->plan, &options->layout, options->stream);
    } else if (is_first || !options->format->holds_one_event) {
        options->format->write(
            &(struct diff_export){&rows, &answer->plan, is_first, options->stream, &settings->job});
    }
    fflush(options->stream);
    bool regressed = options->fail_above >= 0 &&
                     report_regressions(&rows, &settings->question, options->fail_above);
    row_set_deinit(&rows);
    hists_destroy(hists);
    return regressed;
}

static bool one_side_is_empty(const struct selection *selection, uint32_t event)
{
    size_t input = diff_empty_input(selection, event);
    if (input != NO_ID)
        complain("warning: %s has no samples of %s to compare",
                 selection->profile->inputs[input]->name, selection->profile->events[event].name);
    return input != NO_ID;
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
        size_t first_new = diff_side_series(profile, event, DIFF_NEW).input;
        if (input_with(profile, 0, event) < first_new &&
            input_with(profile, first_new, event) < profile->input_count) {
            regressed |= print_event(settings, options, answer, event, !printed++);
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
    if (options->fail_above >= 0 && printed && !profile_compares_sets(profile) &&
        (regressed || !settings->quiet))
        complain("%s, but with one run a side the spread between runs is unknown; make sets of "
                 "runs with `perfdrill record --repeat 5`",
                 regressed || unchecked ? "--fail-above failed" : "--fail-above passed");
    return printed && !regressed && !unchecked ? STATUS_OK : STATUS_FAILED;
}

static int print_diff(struct settings *settings, struct diff_options *options)
{
    if (options->fail_above >= 0)
        process_outlive_reader();
    struct answer answer;
    struct output_file file = {.stream = stdout};
    struct error error;
    int status =
        answer_load(&answer, settings, FORM_DIFF, options->format ? options->format->needs : 0);
    if (status == STATUS_OK && options->output &&
        !output_file_init(&file, options->output, OUTPUT_REPLACE, &error))
        status = command_failed(&error);
    if (status != STATUS_OK)
        return answer_finish(&answer, status);
    options->stream = file.stream;
    if (!options->format)
        load_print_headers(settings, answer.loaded.profile);
    load_warn(settings, answer.loaded.selection);
    status = print_events(settings, options, &answer);
    if (options->output) {
        if (!loaded_confirm(&answer.loaded, &error) || !output_file_commit(&file, &error))
            status = command_failed(&error);
        output_file_deinit(&file);
    }
    return answer_finish(&answer, status);
}

static int add_sets(struct settings *settings, struct diff_options *options)
{
    word_list *inputs = &settings->inputs;
    if (inputs->count)
        return command_misused(settings,
                               "'%s' is on neither side: give --old or --new for each name, and "
                               "put a pattern in quotes",
                               inputs->items[0]);
    if (!options->sets[DIFF_OLD].count || !options->sets[DIFF_NEW].count)
        return command_misused(settings, "--old and --new need each other");
    struct error error;
    for (int side = 0; side < DIFF_SIDES; side++) {
        settings->profile.old_runs = (uint32_t)inputs->count;
        vec_each (name, &options->sets[side])
            if (!run_set_add(inputs, *name, &options->run_paths, &error))
                return command_failed(&error);
    }
    return STATUS_OK;
}

static int choose_inputs(struct settings *settings, struct diff_options *options)
{
    word_list *inputs = &settings->inputs;
    vec_each (operand, &settings->operands)
        vec_push(inputs, *operand);
    bool names_sets = options->sets[DIFF_OLD].count || options->sets[DIFF_NEW].count;
    if (!names_sets && inputs->count == DIFF_SIDES &&
        (names_a_folder_of_runs(inputs->items[0]) || names_a_folder_of_runs(inputs->items[1]))) {
        for (int side = 0; side < DIFF_SIDES; side++)
            vec_push(&options->sets[side], inputs->items[side]);
        inputs->count = 0;
        names_sets = true;
    }
    if (names_sets)
        return add_sets(settings, options);
    if (!inputs->count)
        vec_each (path, &settings->configured_inputs)
            vec_push(inputs, *path);
    if (inputs->count < DIFF_SIDES) {
        const char *new = inputs->count ? inputs->items[0] : "perf.data";
        inputs->count = 0;
        vec_push(inputs, "perf.data.old");
        vec_push(inputs, new);
    }
    return STATUS_OK;
}

static int run(struct settings *settings, void *data)
{
    struct diff_options *options = data;
    int status = choose_inputs(settings, options);
    if (status != STATUS_OK)
        return status;
    if (options->dumps)
        return dump_inputs(settings);
    if (settings->header_only)
        return load_header_only(settings);

    struct diff_layout *layout = &options->layout;
    size_t sides = settings->profile.old_runs ? DIFF_SIDES : settings->inputs.count;
    bool has_several = sides > DIFF_SIDES;
    if (options->output && !options->format)
        options->format = format_by_suffix(options->output);
    if (layout->order >= sides)
        return command_misused(settings, "--order: the recordings are numbered 0 to %zu",
                               sides - 1);
    if (has_several && (options->fail_above >= 0 || options->format))
        return command_misused(settings,
                               "--%s takes two recordings, or the runs of --old and --new",
                               options->format ? "format" : "fail-above");
    if (layout->show_formula && layout->computation == COMPUTE_OURS)
        layout->computation = COMPUTE_DELTA_ABS;
    bool only_as_text = options->fail_above >= 0 || layout->computation != COMPUTE_OURS ||
                        layout->separator || layout->show_periods || layout->baseline_only ||
                        settings->header || layout->order != DIFF_NEW || has_several ||
                        options->format || options->output;
    if (only_as_text && settings->explorer == CHOICE_YES)
        return command_misused(
            settings, "--fail-above, --format, --output, --header, -c, -t, -p, -b, -F, -o and a "
                      "third recording are for text");
    return wants_explorer(settings, only_as_text) ? run_explorer(settings, NULL)
                                                  : print_diff(settings, options);
}

static void init(void *data)
{
    *(struct diff_options *)data =
        (struct diff_options){.layout.order = DIFF_NEW, .fail_above = -1};
}

static void deinit(void *data)
{
    struct diff_options *options = data;
    for (int side = 0; side < DIFF_SIDES; side++)
        vec_deinit(&options->sets[side]);
    string_pool_deinit(&options->run_paths);
}

#define FIELD(parser, field) OPTION_FIELD(parser, struct diff_options, field)

static const struct option_spec set_rows[] = {
    {"old", 0, "FILE", "a run before the change, or a folder or pattern of runs; may be repeated",
     FIELD(option_words, sets[DIFF_OLD])},
    {"new", 0, "FILE", "likewise, after the change", FIELD(option_words, sets[DIFF_NEW])},
    {0},
};

static const struct option_spec rows[] = {
    {"format", 0, "NAME", "write svg, csv, jsonl or markdown", FIELD(parse_format, format)},
    {"output", 0, "FILE", "write to this file, whose suffix can choose the format",
     FIELD(option_string, output)},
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
    DUMP_OPTION(struct diff_options, dumps),
    {0},
};

const struct command diff_command = {
    .name = "diff",
    .summary = "Compare recordings",
    .usage = "[OPTIONS] [[OLD] NEW...]",
    .description = "OLD is perf.data.old and NEW is perf.data unless they are named. Functions are "
                   "matched by name, so the binaries may have been rebuilt. Costs are compared as "
                   "they are, so both recordings should hold the same amount of work; if they do "
                   "not, use --shares. Each of several NEW is compared with OLD, as text. With "
                   "several runs a side, changes are also judged by the spread between the runs.",
    .shared = SHARED_PROFILE | SHARED_EXPLORER,
    .asker = ASKED_BY_DIFF,
    .tables = {{"Sets of runs", set_rows}, {"Text", rows}},
    .refused = "cycles-hist stream",
    .max_operands = MAX_INPUTS,
    .options_size = sizeof(struct diff_options),
    .init = init,
    .deinit = deinit,
    .run = run,
};
