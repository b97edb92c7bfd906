/* perfdrill report */
#include "print/text/report.h"

#include "cli/answer.h"
#include "cli/color_option.h"
#include "cli/dumping.h"
#include "cli/exploring.h"
#include "cli/invocation.h"
#include "model/rows/events.h"
#include "print/text/stats.h"
#include "print/text/tasks.h"
#include "print/text/thread_counts.h"

#include <ctype.h>

enum { WIDEST_COLUMN = 1000 };

struct report_options {
    struct report_style style;
    bool dumps, stats, tasks, mmaps, threads, counts_raw, nanoseconds;
    unsigned unused;
};

static bool parse_widths(void *field, const char *value, struct error *error)
{
    for (const char *at = value; *at;) {
        char *rest;
        unsigned long width = strtoul(at, &rest, 10);
        if (!isdigit((unsigned char)*at) || (*rest && *rest != ',') || width > WIDEST_COLUMN)
            return error_set(error, "'%s' is not a list of widths up to %d, such as 8,20,0", value,
                             WIDEST_COLUMN);
        at = rest + (*rest == ',');
    }
    return option_string(field, value, error);
}

static bool parse_separator(void *field, const char *value, struct error *error)
{
    if (!*value || *value == '.')
        return error_set(error,
                         "the separator cannot be empty or a dot, which replaces it in names");
    return option_string(field, value, error);
}

static const char *const count_styles[] = {"normal", "raw", NULL};

static bool parse_count_style(void *field, const char *value, struct error *error)
{
    int place = option_pick(count_styles, value, error);
    *(bool *)field = place == 1;
    return place >= 0;
}

#define OPTION(parser, field) OPTION_FIELD(parser, struct report_options, field)

static const struct option_spec rows[] = {
    COLOR_OPTION(struct report_options, style.colors),
    {"threads", 'T', NULL, "add each thread's counts (record with -s)",
     OPTION(option_bool, threads)},
    {"ns", 0, NULL, "show the key `time` in nanoseconds", OPTION(option_bool, nanoseconds)},
    {"pretty", 0, "STYLE", "with -T: a line for each thread, or for each count",
     OPTION(parse_count_style, counts_raw), .values = count_styles},
    /* The explorer can list all samples of a row. */
    {"samples", 0, "N", OPTION(option_unsigned, unused)},
    {"skip-empty", 0, NULL, "leave out events without samples (the default)",
     OPTION(option_not, style.keep_empty), .config = "report.skip-empty"},
    {"field-separator", 't', "TEXT", "put TEXT between columns",
     OPTION(parse_separator, style.separator)},
    {"column-widths", 'w', "N,...", "fix the widths of the columns; 0 leaves one free",
     OPTION(parse_widths, style.widths)},
    DUMP_OPTION(struct report_options, dumps),
    {"stats", 0, NULL, "count the records of each type", OPTION(option_bool, stats)},
    {"tasks", 0, NULL, "list the threads", OPTION(option_bool, tasks)},
    {"mmaps", 0, NULL, "list the threads and what they mapped", OPTION(option_bool, mmaps)},
    {0},
};

/* --stats, --tasks and --mmaps, which need no profile. */
static int print_records(struct settings *settings, const struct report_options *options)
{
    settings_input(settings);
    vec_each (path, &settings->inputs) {
        struct error error;
        struct input *input = load_input(settings, *path, &error);
        if (!input)
            return command_failed(&error);
        load_print_header(settings, input);
        if (options->stats) {
            struct text text = {0};
            print_stats(&text, input->recording, !options->style.keep_empty);
            fputs(text_string(&text), stdout);
            text_deinit(&text);
        } else {
            print_tasks(stdout, input, options->mmaps);
        }
        vec_each (damage, &input->recording->damage)
            if (!settings->quiet)
                complain("%s: %s", input->name, damage->sentence);
        input_destroy(input);
    }
    return STATUS_OK;
}

static void print_selection(struct settings *settings, const struct answer *answer,
                            const struct report_options *options)
{
    const struct report_style *style = &options->style;
    const struct selection *selection = answer->loaded.selection;
    const struct profile *profile = selection->profile;
    load_print_headers(settings, profile);
    if (!settings->header && !settings->quiet)
        fputs("# To display the perf.data header info, please use --header/--header-only "
              "options.\n#\n",
              stdout);
    if (profile->bucket_count)
        print_report(stdout, &answer->plan, style, selection, answer->event, &settings->job);
    for (size_t i = 0; options->threads && i < profile->input_count; i++)
        print_thread_counts(stdout, profile->inputs[i]->recording, options->counts_raw);
    fflush(stdout);
    if (!profile->bucket_count && !settings->quiet)
        complain("%s has no samples", profile->inputs[0]->name);
    load_warn(settings, selection);
}

static int print_text(struct settings *settings, const struct report_options *options)
{
    struct answer answer;
    struct error error;
    int status = answer_load(&answer, settings, FORM_REPORT, 0);
    if (status == STATUS_OK && answer.event == NO_ID &&
        !events_check_count(answer.loaded.profile, options->style.keep_empty, &error))
        status = command_failed(&error);
    if (status == STATUS_OK)
        print_selection(settings, &answer, options);
    return answer_finish(&answer, status);
}

static int run(struct settings *settings, void *context)
{
    struct report_options *options = context;
    struct report_style *style = &options->style;
    struct question *question = &settings->question;
    struct error never;
    if (settings->operands.count && settings->command == &explore_command)
        vec_push(&settings->inputs, settings->operands.items[0]);
    else if (settings->operands.count)
        question_set(question, "symbol-filter", settings->operands.items[0], &never);
    if (settings->header_only)
        return load_header_only(settings);
    if (options->dumps)
        return dump_inputs(settings);
    if (options->stats || options->tasks || options->mmaps)
        return print_records(settings, options);
    settings->profile.shows_nanoseconds = options->nanoseconds;
    style->quiet = settings->quiet;
    if (!wants_explorer(settings, style->separator || style->widths || question->exclude_other ||
                                      options->threads))
        return print_text(settings, options);
    /* On screen, blocks are rows of branches like any others. */
    if (question->total_cycles) {
        question_set_mode(question, ROWS_OF_BRANCHES);
        question->sort = "block,dso";
    }
    return run_explorer(settings, NULL);
}

#define REPORT_COMMAND                                                                             \
    .name = "report", .shared = SHARED_PROFILE | SHARED_EXPLORER, .asker = ASKED_BY_REPORT,        \
    .tables = {{"Text", rows, 0}}, .refused = "gtk show-ref-call-graph", .max_operands = 1,        \
    .options_size = sizeof(struct report_options), .run = run

const struct command report_command = {
    REPORT_COMMAND,
    .summary = "Show where the cost lies, on screen or as text",
    .usage = "[OPTIONS] [SYMBOL]",
    .description = "On a terminal this opens the explorer. With --stdio, or when piped, it prints "
                   "the text of `perf report`. SYMBOL is short for --symbol-filter.",
};

const struct command explore_command = {
    REPORT_COMMAND,
    .description = "Explore a recording of `perf record`: FILE, or else ./perf.data. In the "
                   "explorer, ? lists the keys and q quits.",
};
