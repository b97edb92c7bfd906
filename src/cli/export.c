/* perfdrill export */
#include "print/export/export.h"

#include "base/output_file.h"
#include "cli/answer.h"
#include "cli/process.h"
#include "model/rows/events.h"
#include "print/text/layout.h"

#include <strings.h>
#include <unistd.h>

struct export_options {
    const struct export_format *format;
    const char *output, *host;
    bool samples, lines, fleet;
};

static void list_formats(struct text *out)
{
    for (const struct export_format *format = export_formats; format->name; format++)
        text_printf(out, "%s ", format->name);
}

static bool parse_format(void *field, const char *value, struct error *error)
{
    word_list names = {0};
    for (const struct export_format *format = export_formats; format->name; format++)
        vec_push(&names, format->name);
    vec_push(&names, NULL);
    int place = option_pick(names.items, value, error);
    vec_deinit(&names);
    *(const struct export_format **)field = place < 0 ? NULL : &export_formats[place];
    return place >= 0;
}

static const struct export_format *format_of_path(const char *path)
{
    const char *suffix = path ? strrchr(path, '.') : NULL;
    for (const struct export_format *format = export_formats; suffix && format->name; format++)
        if (!strcasecmp(suffix, strrchr(format->suffix, '.')) ||
            !strcasecmp(suffix + 1, format->name))
            return format;
    return NULL;
}

static int ask_for_format(struct settings *settings)
{
    struct text names = {0};
    for (const struct export_format *format = export_formats; format->name; format++)
        text_printf(&names, "%s%s",
                    !names.length    ? ""
                    : format[1].name ? ", "
                                     : " or ",
                    format->name);
    int status = command_misused(settings, "choose a --format: %s", text_string(&names));
    text_deinit(&names);
    return status;
}

/* Settles the defaults, and says what is wrong with the flags, if anything is. */
static const char *check_options(struct settings *settings, struct export_options *options)
{
    /* A configured order is for whatever has rows. */
    struct error place = {0};
    const char *sort = settings->question.sort;
    bool sorts = sort && !config_locate(&settings->config, sort, &place);
    if (!options->format->table && (options->samples || sorts))
        return "--samples and --sort are for the formats csv and jsonl";
    if (options->samples && sorts)
        return "--sort is for rows; --samples has fixed columns";
    if (options->lines && options->format->table && !options->samples)
        return "--lines is for stacks; rows by line are --sort srcline";
    options->fleet |= options->host != NULL;
    if (options->fleet && !options->samples)
        return "--fleet and --host are for --samples";
    if (options->format->is_binary && !options->output && isatty(STDOUT_FILENO))
        return "this format is binary: write it to a file with -o FILE";
    if (options->output && settings_names_input(settings, options->output))
        return "-o names the recording itself; choose another file";
    if (settings->header || settings->header_only)
        return "an export has no header; `perfdrill report --header-only` prints it";
    return NULL;
}

/* The event that a tool should show comes first. */
static bool choose_series(const struct settings *settings, const struct export_options *options,
                          const struct answer *answer, series_list *chosen, struct error *error)
{
    const struct profile *profile = answer->loaded.profile;
    if (answer->event != NO_ID)
        vec_push(chosen, (struct series){answer->event, NO_ID});
    if (chosen->count && (settings->question.event || !options->format->write_events))
        return true;
    uint32_t first = chosen->count ? answer->event : NO_ID;
    if (!chosen->count && !options->format->table && profile->event_count &&
        event_is_usual(profile, first_usual_event(profile)))
        vec_push(chosen, (struct series){first = first_usual_event(profile), NO_ID});
    for (uint32_t event = 0; event < profile->event_count; event++)
        if (event != first && event_is_usual(profile, event))
            vec_push(chosen, (struct series){event, NO_ID});
    if (!chosen->count)
        return error_set(error, "%s has no samples to export", profile->inputs[0]->name);
    if (chosen->count > 1 && options->format->write_stacks) {
        chosen->count = 1;
        if (!settings->quiet)
            complain("exporting the event %s; --event NAME chooses another",
                     profile->events[first].name);
    }
    return chosen->count == 1 || options->samples || events_check_count(profile, false, error);
}

static int export_to(FILE *stream, struct settings *settings, const struct export_options *options)
{
    struct answer answer;
    int status =
        answer_load(&answer, settings, FORM_EXPORT,
                    NEEDS_STACKS | options->format->needs | (options->samples ? NEEDS_SAMPLES : 0));
    if (status != STATUS_OK)
        return answer_finish(&answer, status);
    const struct selection *selection = answer.loaded.selection;
    load_warn(settings, selection);
    series_list series = {0};
    struct error error;
    if (choose_series(settings, options, &answer, &series, &error)) {
        uint64_t selected = 0;
        vec_each (one, &series)
            selected += selection_total(selection, *one, true).samples;
        if (!selected && !settings->quiet)
            complain("warning: no sample passes the filters, so the export is empty");
        export_write(options->format,
                     &(struct export_request){selection, series.items, series.count,
                                              options->samples, options->lines, options->fleet,
                                              options->host, &answer.plan, &settings->job},
                     stream);
    } else {
        status = command_failed(&error);
    }
    vec_deinit(&series);
    return answer_finish(&answer, status);
}

static int run(struct settings *settings, void *data)
{
    struct export_options *options = data;
    if (options->output && !strcmp(options->output, "-"))
        options->output = NULL;
    options->format = options->format ?: format_of_path(options->output);
    if (!options->format)
        return ask_for_format(settings);
    const char *misuse = check_options(settings, options);
    if (misuse)
        return command_misused(settings, "%s", misuse);
    struct error error;
    if (!options->output)
        return export_to(stdout, settings, options);
    process_owes_file(options->output);
    struct output_file file;
    if (!output_file_init(&file, options->output, OUTPUT_REPLACE, &error))
        return command_failed(&error);
    int status = export_to(file.stream, settings, options);
    if (status == STATUS_OK && !output_file_commit(&file, &error))
        status = command_failed(&error);
    output_file_deinit(&file);
    return status;
}

#define FIELD(parser, field) OPTION_FIELD(parser, struct export_options, field)

static const struct option_spec rows[] = {
    {"format", 0, "NAME", "what to write; by default, what the suffix of -o says",
     FIELD(parse_format, format), .list_values = list_formats},
    {"output", 'o', "FILE", "where to write, instead of standard output",
     FIELD(option_string, output)},
    {"samples", 0, NULL, "csv and jsonl: a line for each sample, and not for each row",
     FIELD(option_bool, samples)},
    {"lines", 0, NULL, "name each frame of a stack with its file and line",
     FIELD(option_bool, lines)},
    {"fleet", 0, NULL, "with --samples: add each one's count, host, build id and time of day",
     FIELD(option_bool, fleet)},
    {"host", 0, "NAME", "likewise, with this host in place of the recorded one",
     FIELD(option_string, host)},
    {0},
};

const struct command export_command = {
    .name = "export",
    .summary = "Write the profile as a flame graph, or for other tools",
    .usage = "--format NAME [-o FILE] [OPTIONS]",
    .description =
        "The formats folded, pprof, speedscope and svg hold stacks. The formats csv and "
        "jsonl hold a report's rows, or with --samples every sample. All obey the filters. "
        "Unless --event names one, pprof and the tables take all events, and the rest the first.",
    .shared = SHARED_PROFILE,
    .asker = ASKED_BY_EXPORT,
    .tables = {{"Export", rows}},
    .options_size = sizeof(struct export_options),
    .run = run,
};
