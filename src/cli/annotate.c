/* perfdrill annotate */
#include "annotate/accessed_data.h"
#include "cli/annotate_options.h"
#include "cli/color_option.h"
#include "cli/data_advice.h"
#include "cli/dumping.h"
#include "cli/exploring.h"
#include "cli/filter_advice.h"
#include "cli/loading.h"
#include "model/filter/subjects.h"
#include "model/functions/seek_function.h"
#include "model/profile/metric.h"
#include "model/rows/events.h"
#include "print/text/annotation.h"
#include "print/text/data_types.h"

struct annotate_flags {
    bool skip_empty, colors;
    enum cost_unit unit;
    const char *symbol;
    const char *data_type; /* "" for all */
    bool stdio2, code_with_type;
    bool line_summary, skip_missing;
    bool dumps;
};

struct session {
    struct settings *settings;
    const struct annotate_flags *flags;
    struct annotation_style style;
    struct annotator annotator;
    struct annotation_request request;
    struct string_pool said;
    size_t printed, failed;
};

/* Many functions share a missing file or a stale source, which is said once. */
static void say_once(struct session *session, const char *kind, const char *message)
{
    if (string_pool_find(&session->said, message) == NO_ID) {
        string_pool_add(&session->said, message);
        complain("%s%s", kind, message);
    }
}

static void print_function(struct session *session, struct code_place place, function_id subject,
                           const struct hot_function *hot)
{
    session->request.subject = profile_function(session->request.selection->profile, subject);
    session->request.place = place;
    session->request.hot = hot;
    struct error error;
    struct annotation *annotation =
        annotation_create(&session->annotator, &session->request, &error);
    if (!annotation) {
        session->failed++;
        if (!hot)
            error_prefix(&error, "cannot annotate %s", session->flags->symbol);
        if (!hot || !(session->settings->quiet || session->flags->skip_missing))
            say_once(session, hot ? "warning: functions are left out: " : "", error.message);
        return;
    }
    vec_each (warning, &annotation->warnings)
        if (!session->settings->quiet)
            say_once(session, "warning: ", *warning);
    if (session->flags->code_with_type)
        annotation_name_data(annotation, true);
    if (session->printed++)
        putchar('\n');
    print_annotation(annotation, &session->style, &session->settings->annotate, stdout);
    annotation_destroy(annotation);
}

static bool is_above_limit(const struct session *session, struct cost cost)
{
    struct cost total =
        selection_total(session->request.selection, *session->request.series, false);
    return percent_of(cost.period, total.period) >= session->settings->question.percent_limit;
}

static void print_all_functions(struct session *session)
{
    const struct annotation_request *request = &session->request;
    struct hot_places hot;
    hot_places_init(&hot, request->selection, request->series, request->series_count);
    vec_each (function, &hot.functions)
        if (is_above_limit(session, function->self) && !ferror(stdout))
            print_function(session, function->place, function->function, function);
    hot_places_deinit(&hot);
}

static void print_named_functions(struct session *session)
{
    const struct annotation_request *request = &session->request;
    /* It may have been inlined everywhere. */
    function_id found = profile_seek_function(request->selection->profile, session->flags->symbol,
                                              &session->settings->job);
    struct hot_places named;
    hot_places_init_named(&named, request->selection, request->series, request->series_count,
                          session->flags->symbol);
    vec_each (function, &named.functions)
        if (is_above_limit(session, function->self))
            print_function(session, function->place, function->function, NULL);
    /* A short function may have branches and no sample. */
    function_id unsampled = !named.functions.count && request->branches ? found : NO_ID;
    size_t blocks = 0;
    if (unsampled != NO_ID && branches_blocks_of(request->branches, unsampled, &blocks) && blocks)
        print_function(session, function_place(request->selection, *request->series, unsampled),
                       unsampled, NULL);
    hot_places_deinit(&named);
}

static bool parts_groups(const struct session *session)
{
    return session->settings->question.grouping == GROUP_NONE;
}

static void print_types(struct session *session, struct series series)
{
    struct settings *settings = session->settings;
    const char *name = session->flags->data_type;
    struct data_types_style style = {*name ? name : NULL, settings->annotate.unit,
                                     settings->annotate.percent.global,
                                     settings->question.percent_limit};
    struct type_costs costs;
    if (type_costs_init(&costs, session->request.selection, series, &settings->job))
        session->printed += print_data_types(&costs, &style, stdout);
    type_costs_deinit(&costs);
}

/* With a function named, an event is empty if it has nothing in or below that one. */
static bool is_empty(const struct session *session, const struct series *series)
{
    const struct selection *selection = session->request.selection;
    const char *symbol = session->flags->symbol;
    if (!symbol || session->flags->data_type)
        return !selection->profile->events[series->event].total.samples;
    profile_seek_function(selection->profile, symbol, &session->settings->job);
    struct hot_places named;
    hot_places_init_named(&named, selection, series, 1, symbol);
    bool has_none = !named.functions.count;
    hot_places_deinit(&named);
    return has_none;
}

static void print_event(struct session *session, uint32_t event)
{
    struct annotation_request *request = &session->request;
    const struct profile *profile = request->selection->profile;
    struct series *series =
        series_of_group(profile, (struct series){event, NO_ID}, &request->series_count);
    request->series = series;
    if (parts_groups(session) || session->settings->question.event)
        request->series_count = 1;
    bool sampled = false;
    size_t shown = 0;
    for (size_t i = 0; i < request->series_count; i++) {
        sampled |= profile->events[series[i].event].total.samples > 0;
        if (!session->flags->skip_empty || !is_empty(session, &series[i]))
            series[shown++] = series[i];
    }
    request->series_count = shown ?: sampled;
    for (size_t i = 0; session->flags->data_type && i < request->series_count; i++)
        print_types(session, series[i]);
    if (!sampled || session->flags->data_type) {
        free(series);
        return;
    }
    struct branches *branches =
        profile_may_be_timed(profile)
            ? branches_create(request->selection, *series, &session->settings->job)
            : NULL;
    request->branches = branches;
    (session->flags->symbol ? print_named_functions : print_all_functions)(session);
    if (branches)
        branches_destroy(branches);
    free(series);
}

static void explain_missing(const struct profile *profile, const char *symbol)
{
    struct text advice = {0};
    if (profile_find_function(profile, symbol, NULL) == NO_ID)
        append_similar_functions(profile, symbol, &advice);
    complain("no selected sample is in or below %s%s", symbol,
             advice.length ? text_string(&advice) : "; perfdrill report lists the functions");
    text_deinit(&advice);
}

/* As in the report, the events that wall time is derived from are not shown unasked. A wait touches
 * no data. */
static uint32_t sole_event(const struct session *session)
{
    const struct selection *selection = session->request.selection;
    uint32_t derived = usual_derived_event(selection->profile, filters_needs(&selection->filters));
    return derived != NO_ID && session->flags->data_type ? first_usual_event(selection->profile)
                                                         : derived;
}

static int print_events(struct session *session)
{
    const struct profile *profile = session->request.selection->profile;
    const char *wanted = session->settings->question.event, *symbol = session->flags->symbol;
    struct error error;
    uint32_t only = wanted ? event_named(profile, wanted, &error) : sole_event(session);
    if (wanted ? only == NO_ID : !events_check_count(profile, false, &error))
        return command_failed(&error);
    for (uint32_t event = 0; event < profile->event_count; event++)
        if (only != NO_ID ? event == only
                          : parts_groups(session) || profile->events[event].leader == event)
            print_event(session, event);
    if (session->printed || (session->failed && session->flags->skip_missing))
        return STATUS_OK;
    if (session->flags->data_type)
        complain("no selected sample is known to touch %s; types come from debug information (-g)",
                 *session->flags->data_type ? session->flags->data_type : "any type");
    else if (symbol && !session->failed)
        explain_missing(profile, symbol);
    else if (!symbol)
        complain(session->failed ? "the code of no sampled function was found"
                                 : "no samples are selected");
    return STATUS_FAILED;
}

static bool load(struct settings *settings, const struct annotate_flags *flags,
                 struct loaded *loaded, struct error *error)
{
    /* Inclusive costs take a pass for each function, so only a named one gets them. */
    unsigned needs = NEEDS_ADDRESSES | (flags->symbol ? NEEDS_STACKS : 0) |
                     (flags->data_type ? NEEDS_SAMPLES : 0);
    input_list inputs = {0};
    /* Own code may be inlined in a library's. */
    if (!filters_have(&settings->question.filters, FILTER_OWN_CODE))
        settings->question.inlines = CHOICE_NO;
    if (!load_inputs(settings, 0, &inputs, &settings->job, error))
        return false;
    vec_each (input, &inputs)
        needs |= recording_has_branches((*input)->recording) ? NEEDS_RECORD : 0;
    return load_selection_of(settings, &inputs, needs, loaded, error);
}

static int print_text(struct settings *settings, const struct annotate_flags *flags)
{
    struct error error;
    struct loaded loaded = {0};
    if (!load(settings, flags, &loaded, &error))
        return command_failed(&error);
    load_print_headers(settings, loaded.profile);
    load_warn(settings, loaded.selection);
    if (flags->data_type || flags->code_with_type)
        advise_on_skid(settings, loaded.profile);
    struct session session = {
        .settings = settings,
        .flags = flags,
        .style = {flags->stdio2 ? LAYOUT_STDIO2 : LAYOUT_STDIO, flags->line_summary, flags->colors},
        .request = {.selection = loaded.selection, .options = &settings->annotate},
    };
    session.request.with_source =
        annotation_style_needs_source(&session.style, &settings->annotate);
    int status = print_events(&session);
    if (!loaded_confirm(&loaded, &error))
        status = command_failed(&error);
    annotator_deinit(&session.annotator);
    string_pool_deinit(&session.said);
    loaded_abandon(&loaded);
    return status;
}

static int run(struct settings *settings, void *data)
{
    struct annotate_flags *flags = data;
    if (settings->operands.count)
        flags->symbol = settings->operands.items[0];
    settings->annotate.unit = flags->unit ?: settings->annotate.unit;
    settings->annotate.full_paths |= settings->profile.full_source_path;
    if (settings->annotate.prefix_strip && !settings->annotate.prefix)
        return command_misused(settings, "--prefix-strip needs --prefix");
    if (flags->dumps)
        return dump_inputs(settings);
    if (settings->header_only)
        return load_header_only(settings);
    struct error error;
    if (flags->data_type && flags->symbol &&
        !filters_push(&settings->question.filters, FILTER_SYMBOL, flags->symbol, &error))
        return command_misused(settings, "%s", error.message);
    if (flags->stdio2 || (flags->data_type && *flags->data_type) ||
        !wants_explorer(settings, false))
        return print_text(settings, flags);
    settings->annotate.locations |= flags->line_summary;
    settings->question.function = settings->question.function ?: flags->symbol;
    return run_explorer(settings, flags->data_type ? "types" : "annotate");
}

#define FIELD(parser, field) OPTION_FIELD(parser, struct annotate_flags, field)

static const struct option_spec rows[] = {
    {"symbol", 's', "NAME", "the function, as an alternative to the operand",
     FIELD(option_string, symbol)},
    {"stdio2", 0, NULL, "print the listing as on the screen, with labels and IPC",
     FIELD(option_bool, stdio2)},
    {"data-type", 0, "NAME", "show the cost of each field of all types, or print that of one",
     FIELD(option_string, data_type), .implied = ""},
    {"code-with-type", 0, NULL, "print the type and field beside each memory operand",
     FIELD(option_bool, code_with_type)},
    {"print-line", 'l', NULL, "begin with the hottest source lines",
     FIELD(option_bool, line_summary)},
    {"show-nr-samples", 'n', NULL, "show numbers of samples, not percentages",
     FIELD(option_unit_samples, unit)},
    {"show-total-period", 0, NULL, "show periods, not percentages",
     FIELD(option_unit_period, unit)},
    {"skip-empty", 0, NULL, "leave out a group's events without samples",
     FIELD(option_bool, skip_empty)},
    COLOR_OPTION(struct annotate_flags, colors),
    {"skip-missing", 0, NULL, "say nothing of functions whose code cannot be found",
     FIELD(option_bool, skip_missing)},
    DUMP_OPTION(struct annotate_flags, dumps),
    {0},
};

const struct command annotate_command = {
    .name = "annotate",
    .summary = "Show the cost of each instruction and source line",
    .usage = "[OPTIONS] [SYMBOL]",
    .description = "Without a symbol, the explorer begins at the hottest function, and text covers "
                   "every sampled function, the hottest first. A function of a stripped binary is "
                   "named by any of its addresses, as the report shows them.",
    .shared = SHARED_PROFILE | SHARED_EXPLORER,
    .asker = ASKED_BY_ANNOTATE,
    .tables = {{"Annotate", rows, 0}},
    .refused = "insn-stat type-stat gtk",
    .max_operands = 1,
    .options_size = sizeof(struct annotate_flags),
    .run = run,
};
