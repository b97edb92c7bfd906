/* `perfdrill top` opens the explorer on a perf that it runs meanwhile. */
#include "base/escape.h"
#include "browser/shell/explore.h"
#include "cli/record_flags.h"
#include "record/session/background.h"
#include "record/session/perf_command.h"

#include <stdio.h>

enum { SHOWN_FLAGS = 9 };

struct top_options {
    struct record_flags flags;
    word_list shown[SHOWN_FLAGS]; /* the values of each of the rows below */
};

#define SHOWN(index) .parse = option_words, .offset = (index) * sizeof(word_list)

/* Most of the explorer's flags mean something else to perf. These go on to it. */
static const struct option_spec shown_rows[SHOWN_FLAGS + 1] = {
    {"window", 0, "TIME", "show the last TIME, instead of 10s", SHOWN(0)},
    {"history", 0, "TIME", "keep the last TIME, instead of 5m", SHOWN(1)},
    {"history-size", 0, "SIZE", "keep at most SIZE, instead of 1G", SHOWN(2)},
    {"view", 0, "NAME", "the view to start in", SHOWN(3)},
    {"select", 0, "SYMBOL", "the function to start on", SHOWN(4)},
    {"sort", 0, "KEY,...", "what the Report groups by", SHOWN(5)},
    {"focus", 0, "FUNCTION", "keep the stacks through this function", SHOWN(6)},
    {"exclude", 0, "FUNCTION", "drop the stacks through this function", SHOWN(7)},
    {"hide", 0, "FUNCTION", "take this function out of the stacks", SHOWN(8)},
};

static bool check_request(const struct record_request *request, struct error *error)
{
    const struct perf_flag *flag = perf_words_find(
        request->given, "o",
        "output control switch-output switch-output-event threads overwrite kcore repeat no-open");
    if (flag)
        return error_set(error, "%s is for `perfdrill record`; here, a key saves the recording",
                         flag->word);
    return record_flags_check_target(request, "top", error) && perf_command_check(request, error) &&
           (explorer_is_wanted() ||
            error_set(error, "top needs a terminal; for text, use `perfdrill record`"));
}

/* For the title: the command, or else perf's flags. */
static char *name_of(const struct perf_words *given)
{
    struct text name = {0};
    text_append(&name, "top");
    if (given->command)
        text_printf(&name, " %s", basename(given->command));
    for (size_t i = 0; !given->command && i < given->count; i++)
        text_printf(&name, " %s", given->words[i]);
    return text_take(&name);
}

static void print_output(struct recorder *recorder)
{
    struct text printed = {0};
    struct text escaped = {0};
    recorder->output(recorder, &printed);
    char *rest = (char *)text_string(&printed);
    for (const char *line; (line = strsep(&rest, "\n")) && (rest || *line);) {
        text_clear(&escaped);
        text_append_escaped(&escaped, line);
        fprintf(stderr, "%s\n", text_string(&escaped));
    }
    text_deinit(&escaped);
    text_deinit(&printed);
}

static int explore_run(struct settings *settings, const struct top_options *options,
                       const struct record_request *request)
{
    struct top_run top = {request};
    VEC(char *) words = {0};
    char *name = name_of(request->given);
    vec_push(&words, xasprintf("--input=%s", name));
    vec_push(&words, xstrdup("--tui"));
    for (size_t i = 0; i < SHOWN_FLAGS; i++)
        vec_each (value, &options->shown[i])
            vec_push(&words, xasprintf("--%s=%s", shown_rows[i].name, *value));
    vec_push(&words, NULL);
    settings->live.top = &top;
    int status = command_hand_over(settings, &report_command, (const char *const *)words.items);
    settings->live.top = NULL;
    if (top.recorder && status != STATUS_OK)
        print_output(top.recorder);
    if (top.recorder)
        background_stop(top.recorder);
    vec_each (word, &words)
        free(*word);
    vec_deinit(&words);
    free(name);
    return status;
}

static int check_and_explore(struct settings *settings, const struct record_request *request,
                             void *own)
{
    struct error error;
    return check_request(request, &error) ? explore_run(settings, own, request)
                                          : command_misused(settings, "%s", error.message);
}

static int run(struct settings *settings, void *own)
{
    return record_flags_run(settings, own, &((struct top_options *)own)->flags, check_and_explore);
}

static void deinit(void *own)
{
    struct top_options *options = own;
    vec_deinit(&options->flags.spans);
    for (size_t i = 0; i < SHOWN_FLAGS; i++)
        vec_deinit(&options->shown[i]);
}

const struct command top_command = {
    .name = "top",
    .summary = "Explore a program while it runs",
    .usage = "[OPTIONS] [PERF RECORD OPTIONS] -- COMMAND",
    .description = "Records as `perfdrill record` does, but shows the samples as they arrive, and "
                   "writes no file unless a key asks. Without a COMMAND, a flag such as -p or -a "
                   "must say what to record. A COMMAND gets no input, its output is kept for a key "
                   "to show, and it ends with the explorer.",
    .tables = {{"Recording", record_flag_rows},
               {"Explorer", shown_rows, offsetof(struct top_options, shown)}},
    .stop_at_operand = true,
    .pass_unknown = true,
    .max_operands = UINT32_MAX,
    .options_size = sizeof(struct top_options),
    .deinit = deinit,
    .run = run,
};
