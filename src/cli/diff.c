/* perfdrill diff */
#include "cli/events.h"
#include "cli/exploring.h"
#include "cli/loading.h"
#include "cli/process.h"
#include "cli/row_keys.h"
#include "print/text/diff_table.h"

#include <errno.h>

struct diff_options {
    struct diff_layout layout;
    struct row_keys keys;
    const char *sort;
    enum choice stdio;
    double fail_above; /* negative if not asked for */
    word_list comms;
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

static bool parse_sort(void *field, const char *value, struct error *error)
{
    struct diff_options *options = field;
    options->sort = value;
    return row_keys_parse(&options->keys, value, error);
}

static bool exceeds(const struct diff_options *options, const char *what,
                    const struct diff_change *change, const char *event)
{
    if (!change->significant || change->percent <= options->fail_above)
        return false;
    complain("regression: %s grew by %.1f%% of the old total of %s; --fail-above allows %g%%", what,
             change->percent, event, options->fail_above);
    return true;
}

/* Names what grew beyond both the noise and --fail-above. */
static bool report_regressions(const struct diff_options *options, const struct hists *hists)
{
    const char *event = hists->profile->events[hists->request.series->event].name;
    const struct cost *totals = options->layout.relative ? hists->relative_totals : hists->totals;
    enum diff_basis basis = options->layout.shares ? DIFF_SHARES : DIFF_ABSOLUTE;
    struct diff_change change = diff_costs(hists->relative_totals[DIFF_OLD],
                                           hists->relative_totals[DIFF_NEW], totals, basis);
    bool found = exceeds(options, "the total", &change, event);
    struct text name = {0};
    for (size_t i = 0; i < hists->row_count; i++) {
        const struct hist_values *values = hists->rows[i]->values;
        change =
            options->layout.children
                ? diff_costs(values[DIFF_OLD].children, values[DIFF_NEW].children, totals, basis)
                : diff_costs(values[DIFF_OLD].self, values[DIFF_NEW].self, totals, basis);
        text_clear(&name);
        diff_row_name(hists, hists->rows[i], &name);
        found |= exceeds(options, text_string(&name), &change, event);
    }
    text_deinit(&name);
    return found;
}

static bool print_event(struct settings *settings, const struct diff_options *options,
                        const struct selection *selection, uint32_t event)
{
    struct series series[DIFF_SIDES];
    diff_series(event, series);
    struct hists_request request = {.key_count = options->keys.count,
                                    .series = series,
                                    .series_count = DIFF_SIDES,
                                    .children = options->layout.children};
    memcpy(request.keys, options->keys.keys, sizeof request.keys);
    struct hists *hists = hists_create(selection, &request, &settings->job);
    print_diff_table(hists, &options->layout, stdout);
    fflush(stdout);
    bool regressed = options->fail_above >= 0 && report_regressions(options, hists);
    hists_destroy(hists);
    return regressed;
}

/* Everything looks better or worse beside nothing, which must not pass a check. */
static bool one_side_is_empty(const struct selection *selection, uint32_t event)
{
    struct series series[DIFF_SIDES];
    diff_series(event, series);
    for (int side = 0; side < DIFF_SIDES; side++) {
        if (!selection_total(selection, series[side], false).samples) {
            complain("warning: %s has no samples of %s to compare",
                     selection->profile->inputs[side]->name,
                     selection->profile->events[event].name);
            return true;
        }
    }
    return false;
}

static int print_events(struct settings *settings, const struct diff_options *options,
                        const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    struct error error;
    uint32_t only = settings->event ? event_named(profile, settings->event, &error) : NO_ID;
    if (settings->event ? only == NO_ID : !events_check_count(profile, false, &error))
        return command_failed(&error);
    size_t printed = 0;
    size_t empty = 0;
    bool regressed = false;
    for (uint32_t event = 0; event < profile->event_count; event++) {
        if ((only != NO_ID && event != only) || !profile->events[event].total.samples)
            continue;
        bool in_old = profile_event_in(profile, DIFF_OLD, event);
        if (in_old && profile_event_in(profile, DIFF_NEW, event)) {
            fputs(printed++ ? "\n" : "", stdout);
            regressed |= print_event(settings, options, selection, event);
            if (options->fail_above >= 0 || !settings->quiet)
                empty += one_side_is_empty(selection, event);
        } else if (!settings->quiet) {
            complain("warning: only %s has the event %s",
                     profile->inputs[in_old ? DIFF_OLD : DIFF_NEW]->name,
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
    struct error error;
    struct loaded loaded;
    unsigned needs = options->keys.needs | (options->layout.children ? NEEDS_STACKS : 0);
    /* Self stays with the real function, which is the same whatever a compiler inlines into it. */
    if (settings->inlines == CHOICE_UNSET)
        settings->inlines = CHOICE_NO;
    settings->profile.inlines_stand_alone = settings->inlines == CHOICE_YES;
    needs |= settings->inlines == CHOICE_YES ? NEEDS_STACKS : 0;
    if (options->fail_above >= 0)
        process_outlive_reader();
    settings->time_per_input = true;
    if (!load_selection(settings, needs, &loaded, &error))
        return command_failed(&error);
    load_print_headers(settings, loaded.profile);
    load_warn(settings, loaded.selection);
    int status = print_events(settings, options, loaded.selection);
    if (!loaded_confirm(&loaded, &error))
        status = command_failed(&error);
    loaded_abandon(&loaded);
    return status;
}

static int run(struct settings *settings, void *data)
{
    struct diff_options *options = data;
    vec_each (operand, &settings->operands)
        vec_push(&settings->inputs, *operand);
    if (settings->inputs.count > DIFF_SIDES)
        return command_misused(settings, "name two recordings, the old and the new");
    /* The last two of the configured recordings and the named ones. */
    const char *old = NULL, *new = NULL;
    const word_list *lists[] = {&settings->configured_inputs, &settings->inputs};
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
        vec_each (path, lists[i]) {
            old = new;
            new = *path;
        }
    settings->inputs.count = 0;
    vec_push(&settings->inputs, old ?: "perf.data.old");
    vec_push(&settings->inputs, new ?: "perf.data");
    if (settings->header_only)
        return load_header_only(settings);

    struct error error;
    vec_each (names, &options->comms)
        if (!filters_push(&settings->filters, FILTER_COMM, *names, &error))
            return command_misused(settings, "%s", error.message);
    const struct diff_layout *layout = &options->layout;
    bool only_as_text = options->fail_above >= 0 || layout->computation != COMPUTE_OURS ||
                        layout->separator || layout->show_periods || layout->baseline_only ||
                        settings->header;
    if (only_as_text && options->stdio == CHOICE_NO)
        return command_misused(settings, "--fail-above, --header, -c, -t, -p and -b are for text");
    if (choice_or(options->stdio, only_as_text || !explorer_is_wanted()))
        return print_diff(settings, options);
    return run_explorer(settings, (struct explore_request){.is_diff = true,
                                                           .diff_shares = layout->shares,
                                                           .relative = layout->relative,
                                                           .percent_limit = layout->percent_limit,
                                                           .report.sort = options->sort});
}

static void init(void *data)
{
    *(struct diff_options *)data =
        (struct diff_options){.keys = {{dso_key, symbol_key}, 2, 0}, .fail_above = -1};
}

static void deinit(void *data)
{
    vec_deinit(&((struct diff_options *)data)->comms);
}

#define FIELD(parser, field) OPTION_FIELD(parser, struct diff_options, field)

static const struct option_spec rows[] = {
    {"stdio", 0, NULL, "print text, also on a terminal", FIELD(option_choice, stdio)},
    {"tui", 0, NULL, "open the explorer", FIELD(option_opposite_choice, stdio)},
    {"shares", 0, NULL, "compare shares of each recording, and not absolute costs",
     FIELD(option_bool, layout.shares)},
    {"children", 0, NULL, "compare costs with everything that a function calls",
     FIELD(option_bool, layout.children)},
    {"fail-above", 0, "PERCENT",
     "exit with status 1 if the total or a row grew, beyond noise, by more than this share of the "
     "old total",
     FIELD(option_percent, fail_above)},
    {"sort", 's', "KEYS", "what makes a row (dso,symbol)", .parse = parse_sort,
     .list_values = row_keys_list},
    {"percent-limit", 0, "PERCENT", "leave out rows below this share in both recordings",
     FIELD(option_percent, layout.percent_limit)},
    {"percentage", 0, "KIND", "absolute: shares of all samples; relative: of the filtered ones",
     FIELD(option_relative, layout.relative), .values = percentage_bases,
     .config = "hist.percentage"},
    {"compute", 'c', "KIND", "print perf's columns; wdiff takes weights, as in wdiff:1,2",
     FIELD(parse_computation, layout), .values = computations},
    {"period", 'p', NULL, "also print the periods", FIELD(option_bool, layout.show_periods)},
    {"baseline-only", 'b', NULL, "print only rows that the old recording has",
     FIELD(option_bool, layout.baseline_only)},
    {"field-separator", 't', "TEXT", "put TEXT between columns, and no padding",
     FIELD(option_string, layout.separator)},
    {"comms", 'C', "NAMES", "only samples of these commands", FIELD(option_words, comms)},
    {0},
};

const struct command diff_command = {
    .name = "diff",
    .summary = "Compare two recordings",
    .usage = "[OPTIONS] [[OLD] NEW]",
    .description = "OLD is perf.data.old and NEW is perf.data unless they are named. Functions are "
                   "matched by name, so the binaries may have been rebuilt. Costs are compared as "
                   "they are, so both recordings should hold the same amount of work; if they do "
                   "not, use --shares.",
    .shared = SHARED_PROFILE | SHARED_EXPLORER,
    .tables = {{"Diff", rows}},
    .refused = "D,dump-raw-trace F,formula m,modules o,order cycles-hist stream",
    .max_operands = DIFF_SIDES,
    .options_size = sizeof(struct diff_options),
    .init = init,
    .deinit = deinit,
    .run = run,
};
