/* The command `sched`: perf's tables of scheduling, from the waiting model. */
#include "cli/dumping.h"
#include "cli/loading.h"
#include "model/filter/value_list.h"

#include "print/sched/latency.h"
#include "print/sched/timehist.h"

#include <limits.h>

enum { USUAL_MAX_STACK = 5 };

struct sched_options {
    bool dumps;
    const char *filters[FILTER_KINDS], *priorities;
    struct timehist_style timehist;
    struct latency_style latency;
};

static bool parse_keys(void *field, const char *value, struct error *error)
{
    struct latency_style *style = field;
    char *copy = xstrdup(value), *rest;
    int key = 0;
    style->key_count = 0;
    for (char *word = strtok_r(copy, ", ", &rest); word && key >= 0;
         word = strtok_r(NULL, ", ", &rest))
        if ((key = option_pick(latency_key_names, word, error)) >= 0 &&
            !memchr(style->keys, key, style->key_count))
            style->keys[style->key_count++] = key;
    free(copy);
    return key >= 0;
}

#define SETS(parser, field) OPTION_FIELD(parser, struct sched_options, field)
#define SHOWS(field) SETS(option_bool, timehist.field)

static const struct option_spec common_rows[] = {DUMP_OPTION(struct sched_options, dumps), {0}};

static const struct option_spec timehist_rows[] = {
    {"summary", 's', NULL, "print only each thread's sums", SHOWS(summary_only)},
    {"with-summary", 'S', NULL, "print them after the lines", SHOWS(with_summary)},
    {"wakeups", 'w', NULL, "add a line for each wake-up", SHOWS(wakeups)},
    {"migrations", 'M', NULL, "add a line for each move to another CPU", SHOWS(migrations)},
    {"next", 'n', NULL, "add the thread that ran next", SHOWS(next)},
    {"state", 0, NULL, "add the state in which the thread left", SHOWS(state)},
    {"show-prio", 0, NULL, "add its priority", SHOWS(priority)},
    {"pre-migrations", 'P', NULL, "add its delay before it moved to this CPU",
     SHOWS(pre_migration)},
    {"cpu-visual", 'V', NULL, "mark the CPU in a column of its own", SHOWS(cpu_visual)},
    {"idle-hist", 'I', NULL, "only idle time, and the threads that it followed", SHOWS(idle_only)},
    {"call-graph", 'g', NULL, "add the stack, if there is one (the default)",
     SETS(option_not, timehist.no_stacks)},
    {"cpu", 'C', "CPUS", "only these CPUs", SETS(option_string, filters[FILTER_CPU])},
    {"pid", 'p', "PIDS", "only these processes", SETS(option_string, filters[FILTER_PID])},
    {"tid", 't', "TIDS", "only these threads", SETS(option_string, filters[FILTER_TID])},
    {"prio", 0, "PRIORITIES", "only these priorities, such as 0-99,120",
     SETS(option_string, priorities)},
    {"time", 0, "RANGE", "only this time", SETS(option_string, filters[FILTER_TIME])},
    {0},
};

static const struct option_spec latency_rows[] = {
    {"pids", 'p', NULL, "a row for each thread, not for each name",
     SETS(option_bool, latency.by_thread)},
    {"sort", 's', "KEY,...", "the order of the rows", SETS(parse_keys, latency),
     .values = latency_key_names},
    {"CPU", 'C', "CPUS", "only these CPUs", SETS(option_string, filters[FILTER_CPU])},
    {0},
};

static bool has_switch_samples(const struct recording *recording,
                               const struct tracepoints *tracepoints)
{
    vec_each (event, &recording->events) {
        const struct tracepoint *tracepoint = tracepoints_find(tracepoints, *event);
        if (tracepoint && !strcmp(tracepoint->name, "sched_switch") &&
            event_has(*event, SAMPLE_CPU))
            return true;
    }
    return false;
}

static bool refuse_recording(const struct input *input, const char *lack, struct error *error)
{
    return error_set(error,
                     "%s %s; record with `perfdrill record --wall -- COMMAND`, or the whole system "
                     "with `perf sched record`",
                     input->name, lack);
}

static bool choose_window(const char *text, const struct input *input, struct time_range *window,
                          struct error *error)
{
    struct time_ranges ranges;
    if (!text)
        return true;
    if (!time_ranges_init(&ranges, text, (struct time_range){input->first_time, input->last_time},
                          error))
        return false;
    bool is_one = ranges.list.count == 1;
    if (is_one)
        *window = *ranges.list.items;
    time_ranges_deinit(&ranges);
    return is_one || error_set(error, "--time takes one range here");
}

static bool show_timehist(const struct settings *settings, const struct sched_options *options,
                          const struct profile *profile, const struct matcher *matcher,
                          struct error *error)
{
    const struct input *input = profile->inputs[0];
    struct timehist_request request = {profile, tracepoints_create(input->recording), matcher,
                                       .window = {0, UINT64_MAX}, options->timehist};
    request.style.max_stack = settings->question.max_stack ?: USUAL_MAX_STACK;
    request.style.with_inlines = settings->question.inlines != CHOICE_NO;
    void *priorities = xcalloc(1, number_list_syntax.size);
    if (options->priorities &&
        number_list_syntax.init(priorities, options->priorities, &(struct filter_scope){0}, error))
        request.priorities = priorities;
    bool fine = (!options->priorities || request.priorities) &&
                (has_switch_samples(input->recording, request.tracepoints) ||
                 refuse_recording(input, "has no samples of sched:sched_switch", error)) &&
                choose_window(options->filters[FILTER_TIME], input, &request.window, error) &&
                print_timehist(&request, error);
    if (request.priorities)
        number_list_syntax.deinit(priorities);
    free(priorities);
    tracepoints_destroy(request.tracepoints);
    return fine;
}

static const struct command timehist_command;

static bool show_table(const struct settings *settings, const struct sched_options *options,
                       const struct profile *profile, struct error *error)
{
    const struct input *input = profile->inputs[0];
    const struct waits *waits = profile_waits(profile, 0);
    if (!waits || !waits->has_event[WAIT_WALL])
        return refuse_recording(
            input,
            waits && waits->lacks_switch_ins
                ? "does not say when its threads ran again, which needs --switch-events"
                : "has no context switches",
            error);
    load_print_header(settings, input);
    struct matcher *matcher = matcher_create(&settings->question.filters, ALL_STAGES,
                                             &(struct filter_scope){.input = input});
    bool fine = true;
    if (settings->command == &timehist_command)
        fine = show_timehist(settings, options, profile, matcher, error);
    else
        print_latency(stdout, profile, matcher, &options->latency);
    matcher_destroy(matcher);
    fflush(stdout);
    if (input->recording->lost_records && !settings->quiet)
        complain("warning: %s lost records, so some turns and delays are missing", input->name);
    vec_each (damage, &input->recording->damage)
        if (!settings->quiet)
            complain("%s: %s", input->name, damage->sentence);
    return fine;
}

static int run_table(struct settings *settings, void *context)
{
    const struct sched_options *options = context;
    struct error error;
    if (options->dumps)
        return dump_inputs(settings);
    if (settings->header_only)
        return load_header_only(settings);
    if (settings->inputs.count > 1)
        return command_misused(settings, "it reads one recording");
    for (enum filter_kind kind = 0; kind < FILTER_KINDS; kind++)
        if (options->filters[kind] && kind != FILTER_TIME &&
            !filters_push(&settings->question.filters, kind, options->filters[kind], &error))
            return command_misused(settings, "--%s: %s", filter_classes[kind].flag, error.message);
    struct loaded loaded = {load_waits(settings, &error)};
    bool fine = loaded.profile && show_table(settings, options, loaded.profile, &error);
    loaded_abandon(&loaded);
    return fine ? STATUS_OK : command_failed(&error);
}

#define TABLE_COMMAND                                                                              \
    .usage = "[OPTIONS]", .options_size = sizeof(struct sched_options), .run = run_table

static const struct command timehist_command = {
    .name = "sched timehist",
    .summary = "List each turn of a thread on a CPU, with its wait, its delay and its length",
    .shared = SHARED_INPUT | SHARED_SYMBOLS,
    .tables = {{"Lines", timehist_rows}, {"Records", common_rows}},
    TABLE_COMMAND,
};

static const struct command latency_command = {
    .name = "sched latency",
    .summary = "Show how long threads waited for a CPU once they were ready",
    .shared = SHARED_INPUT,
    .tables = {{"Rows", latency_rows}, {"Records", common_rows}},
    TABLE_COMMAND,
};

static const struct {
    const char *name;
    const struct command *command;
    const char *refusal;
} verbs[] = {
    {"timehist", &timehist_command},
    {"latency", &latency_command},
    {"script", &script_command},
    {"record", .refusal = "; it would record the whole system. `perfdrill record --wall -- "
                          "COMMAND` records one program"},
    {"map", .refusal = "; `sched timehist -V` and the explorer's Threads view come closest"},
    {"replay", .refusal = ""},
    {"stats", .refusal = ""},
};

/* Hands the words after the verb over, behind the flags that came before it. */
static int run(struct settings *settings, void *context)
{
    enum { SHORTEST_VERB = 3 };
    const struct sched_options *options = context;
    const char *word = settings->operands.count ? *settings->operands.items : "";
    size_t verb = 0;
    while (verb < ARRAY_SIZE(verbs) &&
           strncmp(verbs[verb].name, word, MAX(strlen(word), SHORTEST_VERB)))
        verb++;
    if (verb == ARRAY_SIZE(verbs))
        return command_misused(settings, "say which table: timehist or latency");
    if (verbs[verb].refusal)
        return command_misused(settings, "perf's `sched %s` is not supported%s", verbs[verb].name,
                               verbs[verb].refusal);
    word_list words = {0};
    vec_each (path, &settings->inputs) {
        vec_push(&words, "--input");
        vec_push(&words, *path);
    }
    const char *const flags[] = {settings->input.recording.force ? "--force" : NULL,
                                 options->dumps ? "-D" : NULL, settings->header ? "--header" : NULL,
                                 settings->header_only ? "--header-only" : NULL,
                                 settings->full_header ? "--show-info" : NULL};
    for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
        if (flags[i])
            vec_push(&words, flags[i]);
    for (size_t i = 1; i < settings->operands.count; i++)
        vec_push(&words, settings->operands.items[i]);
    vec_push(&words, NULL);
    int status = command_hand_over(settings, verbs[verb].command, words.items);
    vec_deinit(&words);
    return status;
}

const struct command sched_command = {
    .name = "sched",
    .summary = "Print perf's tables of scheduling",
    .usage = "[OPTIONS] timehist|latency|script [OPTIONS]",
    .description =
        "timehist lists each turn of a thread on a CPU, and latency sums the waits for one. "
        "`sched timehist --help` and `sched latency --help` give their options.",
    .shared = SHARED_INPUT,
    .tables = {{"Records", common_rows}},
    .stop_at_operand = true,
    .max_operands = UINT_MAX,
    .options_size = sizeof(struct sched_options),
    .run = run,
};
