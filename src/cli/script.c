/* The command `script`: every sample as text, or handed to a Python script. */
#include "base/output_file.h"
#include "cli/installed_scripts.h"
#include "cli/invocation.h"
#include "cli/loading.h"
#include "cli/process.h"
#include "cli/script_options.h"
#include "model/filter/matcher.h"
#include "model/health/health_tally.h"
#include "model/profile/time_ranges.h"
#include "model/waiting/waits.h"
#include "script/dlfilter/dlfilter.h"
#include "script/python/python_script.h"
#include "script/python/python_template.h"
#include "script/stream/text_output.h"
#include "script/tracepoints/tracepoints.h"
#include "trace/trace.h"

#include <limits.h>
#include <strings.h>

/* A command at work. */
struct session {
    struct settings *settings;
    const struct script_options *options;
    struct tracepoints *tracepoints;
    struct script_run run;
};

static bool generate_script(const struct session *session, struct error *error)
{
    struct output_file file;
    const char *named = session->options->generated;
    if (!output_file_init(&file, strchr(named, '.') ? named : "perf-script.py", OUTPUT_NEXT_FREE,
                          error))
        return false;
    struct text script = {0};
    python_template(session->run.input->recording, session->tracepoints, &script);
    fputs(text_string(&script), file.stream);
    text_deinit(&script);
    bool written = output_file_commit(&file, error);
    if (written && !session->settings->quiet)
        complain("wrote %s; run it with `perfdrill script -s %s`", file.path, file.path);
    output_file_deinit(&file);
    return written;
}

/* A stream is not searched: a filter sees only the samples that got as far. */
static void warn_of_misses(const struct session *session)
{
    const struct filters *filters = &session->settings->question.filters;
    vec_each (filter, &filters->list) {
        struct text text = {0};
        bool sees_all =
            filters->list.count == 1 || filter_classes[filter->kind].stage == STAGE_THREAD;
        if (matcher_describe_misses(session->run.stacks.matcher, filter, NULL, &text))
            complain("warning: %s%s", text_string(&text),
                     sees_all ? "" : " in what the other filters leave");
        text_deinit(&text);
    }
}

static void warn(const struct session *session, const struct health_tally *tally)
{
    if (session->settings->quiet)
        return;
    const struct recording *recording = session->run.input->recording;
    if (session->options->trace_letters && !recording->record_counts[RECORD_AUXTRACE_INFO])
        complain("warning: %s has no hardware trace, so these are only its samples; record with "
                 "`perf record -e intel_pt// COMMAND`",
                 recording->name);
    struct health *health = health_of_tally(tally, &session->run.input, 1);
    (session->settings->verbose ? health_warn_verbosely : health_warn)(health);
    health_destroy(health);
    warn_of_misses(session);
}

static void attach_trace(const struct session *session)
{
    if (!session->run.input->live_cursor)
        trace_attach(session->run.input, &session->settings->itrace, TRACE_FOR_SCRIPT,
                     &session->settings->job);
}

static bool start_plugin(struct session *session, struct error *error)
{
    const struct settings *settings = session->settings;
    struct dlfilter_request plugin = {settings->dlfilter, settings->dlfilter_arguments.items,
                                      settings->dlfilter_arguments.count};
    session->run.dlfilter = plugin.name ? dlfilter_start(&plugin, error) : NULL;
    return !plugin.name || session->run.dlfilter;
}

/* FINE is the outcome of the run, which a failure here overturns. */
static bool stop_plugin(const struct session *session, bool fine, struct error *error)
{
    return session->run.dlfilter ? dlfilter_stop(session->run.dlfilter, fine ? error : NULL) : fine;
}

static bool print_samples(struct session *session, struct error *error)
{
    const struct script_options *options = session->options;
    attach_trace(session);
    struct event_files files = {0};
    struct text_request request = {&options->format, options->shown, session->tracepoints,
                                   &session->settings->job, options->per_event ? &files : NULL};
    const struct recording *recording = session->run.input->recording;
    struct health_tally tally = {0};
    bool fine =
        field_choice_check(&options->format.fields, recording, error) &&
        (!request.files ||
         event_files_init(&files, recording, settings_input(session->settings), error)) &&
        start_plugin(session, error) &&
        stop_plugin(session, text_output_run(&session->run, &request, &tally, error), error) &&
        event_files_commit(&files, session->settings->quiet, error);
    if (fine)
        warn(session, &tally);
    event_files_deinit(&files);
    health_tally_deinit(&tally);
    return fine;
}

static bool set_itrace(void *context, const char *letters)
{
    struct itrace_options *itrace = &((struct settings *)context)->itrace;
    struct error ignored;
    return itrace->given || itrace_parse(itrace, letters, &ignored);
}

static const char *configured(void *context, const char *name)
{
    const char *value = NULL;
    vec_each (entry, &((const struct settings *)context)->config.perfs) {
        size_t length = strlen(entry->section);
        if (!strncasecmp(name, entry->section, length) && name[length] == '.' &&
            !strcasecmp(name + length + 1, entry->name))
            value = entry->value;
    }
    return value;
}

static volatile sig_atomic_t interrupted;

static void note_interrupt(int number)
{
    (void)number;
    interrupted = true;
}

static bool run_python(struct session *session, struct error *error)
{
    struct settings *settings = session->settings;
    struct consumer *script = python_script_start(
        &(struct python_request){session->options->script, settings->operands.items,
                                 settings->operands.count, session->run.input, session->tracepoints,
                                 session->run.stacks, set_itrace, configured, settings},
        error);
    if (!script)
        return false;
    attach_trace(session);
    /* Behind a running recorder, Ctrl-C asks for the script's summary. A second one ends us. */
    if (session->run.input->live_cursor)
        sigaction(SIGINT,
                  &(struct sigaction){.sa_handler = note_interrupt,
                                      .sa_flags = SA_RESETHAND | SA_RESTART},
                  NULL);
    session->run.stopped = &interrupted;
    bool fine = start_plugin(session, error) &&
                stop_plugin(session, script_run(&session->run, script, error), error);
    if (!python_script_finish(script, fine ? error : NULL))
        return false;
    warn(session, &(struct health_tally){0});
    return true;
}

/* A share of the recording, or a time from its start, is known only once all of it is read. */
static bool needs_whole_span(const struct filters *filters)
{
    bool needed = false;
    vec_each (filter, &filters->list) {
        struct time_ranges ranges;
        struct error ignored;
        if (filter->kind == FILTER_TIME &&
            time_ranges_init(&ranges, filter->value, (struct time_range){0, 0}, &ignored)) {
            needed |= ranges.is_relative;
            time_ranges_deinit(&ranges);
        }
    }
    return needed;
}

static bool open_and_run(struct settings *settings, struct script_options *options,
                         struct profile *with_waits, struct error *error)
{
    enum dump_order dump = options->dumps_unsorted ? DUMP_UNSORTED
                           : options->dumps        ? DUMP_SORTED
                                                   : DUMP_NONE;
    settings->input.live = !with_waits && !dump && !options->shows_rounds && !options->per_event &&
                           !options->format.split_deferred &&
                           !needs_whole_span(&settings->question.filters);
    struct input *input = load_input(settings, settings_input(settings), error);
    if (!input)
        return false;
    load_print_header(settings, input);
    fflush(stdout);
    struct filter_scope scope = {{input->recording->first_time, input->recording->last_time},
                                 input,
                                 with_waits,
                                 with_waits ? profile_waits(with_waits, 0) : NULL};
    struct matcher *matcher = matcher_create(&settings->question.filters, ALL_STAGES, &scope);
    options->format.stacks.matcher = matcher;
    struct session session = {settings,
                              options,
                              tracepoints_create(input->recording),
                              {.input = input,
                               .stacks = options->format.stacks,
                               .dump = dump,
                               .shows_rounds = options->shows_rounds,
                               .graph_functions = options->graph_functions}};
    if (tracepoints_trouble(session.tracepoints) && !settings->quiet)
        complain("%s: tracepoint fields are left out: %s", input->name,
                 tracepoints_trouble(session.tracepoints));
    bool fine = options->generated ? generate_script(&session, error)
                : options->script  ? run_python(&session, error)
                                   : print_samples(&session, error);
    tracepoints_destroy(session.tracepoints);
    matcher_destroy(matcher);
    input_abandon(input);
    return fine;
}

/* Which call a sample lies in shows only once the whole recording has been read. */
static bool load_and_run(struct settings *settings, struct script_options *options,
                         struct error *error)
{
    if (!(filters_needs(&settings->question.filters) & NEEDS_WAITS))
        return open_and_run(settings, options, NULL, error);
    struct profile *with_waits = load_waits(settings, error);
    bool fine = with_waits && open_and_run(settings, options, with_waits, error);
    if (with_waits)
        profile_destroy(with_waits);
    return fine;
}

static int check_usage(const struct settings *settings, const struct script_options *options)
{
    if (options->from_first && options->from_previous)
        return command_misused(settings, "give either --reltime or --deltatime");
    const char *word =
        settings->operands.count && !options->script ? *settings->operands.items : NULL;
    if (word && (!strcmp(word, "record") || installed_script_exists(word)))
        return command_misused(settings,
                               "perf's `script %s` records, which is not supported; use `perf "
                               "script record NAME`, and then `perfdrill script report NAME`",
                               word);
    if (word && !strcmp(word, "report"))
        return command_misused(settings, "name a script after `report`; --list shows them");
    if (word)
        return command_misused(settings,
                               "'%s' is not a flag; name a recording with -i, or a "
                               "script with -s",
                               word);
    if (settings->inputs.count > 1)
        return command_misused(settings,
                               "script reads one recording; `perfdrill export` merges several");
    return STATUS_OK;
}

static int run(struct settings *settings, void *own)
{
    struct script_options *options = own;
    struct format_options *format = &options->format;
    struct error error;
    if (check_usage(settings, options) != STATUS_OK)
        return STATUS_USAGE;
    if (options->list_plugins) {
        struct text list = {0};
        dlfilter_list(settings->verbose, &list);
        fputs(text_string(&list), stdout);
        text_deinit(&list);
        return STATUS_OK;
    }
    if (options->list_scripts)
        return installed_scripts_list();
    if (options->script && !strcmp(options->script, "lang")) {
        puts("Languages of scripts:\n  Python\n  py");
        return STATUS_OK;
    }
    if (settings->header_only)
        return load_header_only(settings);
    if (options->generated || options->per_event)
        process_outlive_reader();
    format->time_style = options->from_first      ? TIME_FROM_FIRST
                         : options->from_previous ? TIME_FROM_PREVIOUS
                                                  : TIME_ABSOLUTE;
    format->verbose = settings->verbose;
    options->shown.deferred_chains = format->split_deferred;
    format->full_source_path = settings->profile.full_source_path;
    format->stacks.max_depth = settings->question.max_stack;
    format->stacks.with_inlines = settings->question.inlines != CHOICE_NO;
    if (options->trace_letters && !itrace_parse(&settings->itrace, options->trace_letters, &error))
        return command_failed(&error);
    return load_and_run(settings, options, &error) ? STATUS_OK : command_failed(&error);
}

/* What follows `report NAME` is for that script's wrapper to read. */
static bool divert(const char *const *words, int *status)
{
    struct invocation scratch;
    struct error left_to_the_command;
    invocation_init(&scratch, &script_command);
    scratch.set.stop_at_operand = true;
    const word_list *operands = &scratch.settings.operands;
    bool reports = invocation_parse(&scratch, words, &left_to_the_command) && operands->count > 1 &&
                   !strcmp(operands->items[0], "report") &&
                   !((struct script_options *)scratch.options)->script;
    size_t verb = 0;
    while (reports && words[verb] != operands->items[0])
        verb++;
    invocation_deinit(&scratch);
    if (reports)
        *status = installed_script_run(words, verb, words + verb + 1);
    return reports;
}

const struct command script_command = {
    .name = "script",
    .summary = "Print every sample, or run a Python script on them",
    .usage = "[OPTIONS] [-s FILE.py [--] | report NAME] [ARGUMENT...]",
    .description = "Prints the samples in time order, as perf script does. A pipe is printed as it "
                   "arrives. A file from perf stat record gives its counts.",
    .shared = SHARED_PROFILE,
    .tables = {{"Output", .rows = script_output_rows},
               {"Other records", .rows = script_record_rows},
               {"Scripts", .rows = script_program_rows}},
    .refused =
        "debug-mode addr-range guest-code guestkallsyms guestmodules guestmount guestvmlinux xed",
    .divert = divert,
    .max_operands = UINT_MAX,
    .options_size = sizeof(struct script_options),
    .run = run,
};
