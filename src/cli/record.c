/* `perfdrill record` runs perf with defaults that give whole stacks, and opens the result. */
#include "cli/record_flags.h"
#include "record/session/perf_command.h"
#include "record/session/repeat.h"
#include "record/session/run.h"

struct record_options {
    struct record_flags flags;
    bool no_open;
    unsigned repeats;
};

#define FIELD(parser, field) OPTION_FIELD(parser, struct record_options, field)

static const struct option_spec rows[] = {
    {"no-open", 0, NULL, "only record", FIELD(option_bool, no_open)},
    {"repeat", 0, "N", "record the command N times, into the folder that -o names, or perf.runs",
     FIELD(option_positive, repeats)},
    {0},
};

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
                           void *own)
{
    const struct record_options *options = own;
    struct error error;
    if (!record_flags_check_target(request, "record", &error))
        return command_misused(settings, "%s", error.message);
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
    return record_flags_run(settings, own, &((struct record_options *)own)->flags, record_and_open);
}

static void deinit(void *own)
{
    struct record_options *options = own;
    vec_deinit(&options->flags.spans);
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
    .tables = {{"Recording", record_flag_rows}, {"Files", rows}},
    .stop_at_operand = true,
    .pass_unknown = true,
    .max_operands = UINT32_MAX,
    .options_size = sizeof(struct record_options),
    .deinit = deinit,
    .run = run,
};
