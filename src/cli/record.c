/* `perfdrill record` runs perf with defaults that give whole stacks, and opens the result. */
#include "cli/settings.h"
#include "record/perf_command.h"
#include "record/repeat.h"
#include "record/run.h"

struct record_options {
    bool no_open, no_runtimes, wall, system_calls, stop_threads;
    word_list spans;
    unsigned repeats;
};

#define FIELD(parser, field) OPTION_FIELD(parser, struct record_options, field)

static const struct option_spec rows[] = {
    {"no-open", 0, NULL, "only record", FIELD(option_bool, no_open)},
    {"repeat", 0, "N", "record the command N times, into the folder that -o names, or perf.runs",
     FIELD(option_positive, repeats)},
    {"no-runtimes", 0, NULL,
     "do not add to the environment what has Python, Node, Java and .NET name their functions",
     FIELD(option_bool, no_runtimes)},
    {"wall", 0, NULL, "also record the time that threads wait, and who wakes them",
     FIELD(option_bool, wall)},
    {"span", 0, "FUNCTION[@FILE]", "--wall, and time each call of FUNCTION; may be repeated",
     FIELD(option_words, spans)},
    {"syscalls", 0, NULL, "--wall, and time each system call", FIELD(option_bool, system_calls)},
    {"stop-threads", 0, NULL,
     "--wall, and stop sleeping threads for a moment on attaching, for whole stacks; a call such "
     "as epoll_wait fails with EINTR",
     FIELD(option_bool, stop_threads)},
    {0},
};

/* Where the first flag of ours lies among WORDS, and how many words it has: 0 if there is none. */
static size_t find_own_flag(const word_list *words, size_t *place)
{
    struct perf_words given;
    perf_words_init(&given, words->items, words->count);
    size_t length = 0;
    vec_each (flag, &given.flags) {
        size_t typed = flag->letter ? 0 : strcspn(flag->word + 2, "=");
        for (const struct option_spec *row = rows; row->parse && !length; row++) {
            if (typed == strlen(row->name) && !strncmp(flag->word + 2, row->name, typed)) {
                *place = flag->place;
                length = 1 + (row->value && !flag->value && flag->place + 1 < words->count);
            }
        }
    }
    perf_words_deinit(&given);
    return length;
}

/* Our flags have been read only up to the first value of perf's, as in `-p 42 --wall`. */
static bool take_own_flags(word_list *words, struct record_options *options, struct error *error)
{
    struct option_set set = {0};
    vec_push(&set.groups, {"", rows, options});
    bool understood = true;
    for (size_t place, length; understood && (length = find_own_flag(words, &place));) {
        const char **own = words->items + place;
        understood = options_parse(&set, (const char *[]){own[0], length > 1 ? own[1] : NULL, NULL},
                                   &(word_list){0}, error);
        words->count -= length;
        memmove(own, own + length, (words->count - place) * sizeof *own);
    }
    vec_deinit(&set.groups);
    return understood;
}

/* The files of --switch-output or --repeat open together. */
static int open_recordings(struct settings *settings, const struct outputs *outputs)
{
    enum { MOST_MERGED = 255 };
    size_t count = outputs->written.count;
    if (count > MOST_MERGED)
        complain("perf wrote %zu files; opening the last %d", count, MOST_MERGED);
    word_list words = {0};
    for (size_t i = count - MIN(count, MOST_MERGED); i < count; i++) {
        vec_push(&words, "--input");
        vec_push(&words, outputs->written.items[i]);
    }
    vec_push(&words, NULL);
    int status = command_hand_over(settings, &report_command, words.items);
    vec_deinit(&words);
    return status;
}

static int record_and_open(struct settings *settings, const struct record_request *request,
                           const struct record_options *options)
{
    struct error error;
    /* With neither, perf would record the whole system. */
    if (!request->given->command &&
        !perf_words_find(request->given, "aCptuG", "all-cpus cpu pid tid uid cgroup"))
        return command_misused(settings, "name a command, as in `perfdrill record -- ./program`, "
                                         "or a running process with -p PID");
    if (!strcmp(record_output(request), "-"))
        return command_misused(settings, "for a pipe, use `perf record -o - COMMAND | perfdrill`");
    if (!perf_command_check(request, &error))
        return command_misused(settings, "%s", error.message);
    if (options->repeats && !record_repeat_check(request, options->repeats, &error))
        return command_misused(settings, "%s", error.message);
    struct record_result result;
    if (!(options->repeats ? record_repeat(request, options->repeats, &result, &error)
                           : record_run(request, &result, &error)))
        return command_failed(&error);
    int status = options->no_open ? STATUS_OK : open_recordings(settings, &result.outputs);
    outputs_deinit(&result.outputs);
    return result.status ?: status;
}

static int run(struct settings *settings, void *own)
{
    struct record_options *options = own;
    struct error error;
    if (!take_own_flags(&settings->operands, options, &error))
        return command_misused(settings, "%s", error.message);
    struct perf_words given;
    perf_words_init(&given, settings->operands.items, settings->operands.count);
    struct record_request request = {
        .given = &given,
        .symbols = &settings->input.symbols,
        .quiet = settings->quiet,
        .verbose = settings->verbose,
        .no_runtimes = options->no_runtimes,
        .wall =
            options->wall || options->system_calls || options->stop_threads || options->spans.count,
        .system_calls = options->system_calls,
        .stop_threads = options->stop_threads,
        .spans = options->spans.items,
        .span_count = options->spans.count,
    };
    int status = record_and_open(settings, &request, options);
    perf_words_deinit(&given);
    return status;
}

static void deinit(void *own)
{
    struct record_options *options = own;
    vec_deinit(&options->spans);
}

const struct command record_command = {
    .name = "record",
    .summary = "Run perf record with good defaults, and open the result",
    .usage = "[OPTIONS] [PERF RECORD OPTIONS] -- COMMAND",
    .description = "Unless its own flags say otherwise, perf gets --call-graph=dwarf,16384, "
                   "--freq=999, --sample-cpu and --clockid=mono. Ctrl-C ends the recording and "
                   "opens it. Without a COMMAND, a flag such as -p or -a must say what to record. "
                   "The exit status is the command's. Command lines, and the function names of "
                   "Python, Node, Java and .NET, go into the folder "
                   "perf.data.side, which belongs with the recording.",
    .tables = {{"Recording", rows}},
    .stop_at_operand = true,
    .pass_unknown = true,
    .max_operands = UINT32_MAX,
    .options_size = sizeof(struct record_options),
    .deinit = deinit,
    .run = run,
};
