#include "cli/record_flags.h"

#define FIELD(parser, field) OPTION_FIELD(parser, struct record_flags, field)

const struct option_spec record_flag_rows[] = {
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

static const struct option_spec *row_of(const struct option_set *set, const struct perf_flag *flag)
{
    size_t typed = flag->letter ? 0 : strcspn(flag->word + 2, "=");
    vec_each (group, &set->groups)
        for (const struct option_spec *row = group->rows; row->parse; row++)
            if (typed == strlen(row->name) && !strncmp(flag->word + 2, row->name, typed))
                return row;
    return NULL;
}

/* Where the first flag of ours lies among WORDS, and how many words it has: 0 if there is none. */
static size_t find_own_flag(const struct option_set *set, const word_list *words, size_t *place)
{
    struct perf_words given;
    perf_words_init(&given, words->items, words->count);
    size_t length = 0;
    vec_each (flag, &given.flags) {
        const struct option_spec *row = length ? NULL : row_of(set, flag);
        if (row) {
            *place = flag->place;
            length = 1 + (row->value && !strchr(flag->word, '=') && flag->place + 1 < words->count);
        }
    }
    perf_words_deinit(&given);
    return length;
}

/* The command's flags have been read only up to the first value of perf's, as in `-p 42 --wall`.
 * This takes the rest out of the operands, and into its OPTIONS. */
static bool take_own_flags(struct settings *settings, void *options, struct error *error)
{
    const struct command *command = settings->command;
    word_list *words = &settings->operands;
    struct option_set set = {0};
    for (size_t i = 0; i < ARRAY_SIZE(command->tables) && command->tables[i].rows; i++)
        vec_push(&set.groups,
                 {"", command->tables[i].rows, (char *)options + command->tables[i].offset});
    bool understood = true;
    for (size_t place, length; understood && (length = find_own_flag(&set, words, &place));) {
        const char **own = words->items + place;
        understood = options_parse(&set, (const char *[]){own[0], length > 1 ? own[1] : NULL, NULL},
                                   &(word_list){0}, error);
        words->count -= length;
        memmove(own, own + length, (words->count - place) * sizeof *own);
    }
    vec_deinit(&set.groups);
    return understood;
}

static struct record_request request_of(const struct record_flags *flags,
                                        const struct perf_words *given,
                                        const struct settings *settings)
{
    return (struct record_request){
        .given = given,
        .symbols = &settings->input.symbols,
        .quiet = settings->quiet,
        .verbose = settings->verbose,
        .no_runtimes = flags->no_runtimes,
        .wall = flags->wall || flags->system_calls || flags->stop_threads || flags->spans.count,
        .system_calls = flags->system_calls,
        .stop_threads = flags->stop_threads,
        .spans = flags->spans.items,
        .span_count = flags->spans.count,
    };
}

int record_flags_run(struct settings *settings, void *options, const struct record_flags *flags,
                     int (*act)(struct settings *settings, const struct record_request *request,
                                void *options))
{
    struct error error;
    if (!take_own_flags(settings, options, &error))
        return command_misused(settings, "%s", error.message);
    struct perf_words given;
    perf_words_init(&given, settings->operands.items, settings->operands.count);
    struct record_request request = request_of(flags, &given, settings);
    int status = act(settings, &request, options);
    perf_words_deinit(&given);
    return status;
}

bool record_flags_check_target(const struct record_request *request, const char *command,
                               struct error *error)
{
    return request->given->command ||
           perf_words_find(request->given, "aCptuG", "all-cpus cpu pid tid uid cgroup") ||
           error_set(error,
                     "name a command, as in `perfdrill %s -- ./program`, or a running process "
                     "with -p PID",
                     command);
}
