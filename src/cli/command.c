#include "cli/command.h"

#include "cli/help.h"
#include "cli/invocation.h"

#include <stdio.h>
#include <unistd.h>

int command_failed(const struct error *error)
{
    complain("%s", error->message);
    return STATUS_FAILED;
}

int command_misused(const struct settings *settings, const char *format, ...)
{
    struct text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    const char *name = settings->command == &explore_command ? "" : settings->command->name;
    complain("%s (see `perfdrill %s%s--help`)", text_string(&message), name, *name ? " " : "");
    text_deinit(&message);
    return STATUS_USAGE;
}

/* The number of WORDS that are general options, which may come before the command. */
static size_t count_leading_options(const char *const *words)
{
    struct settings scratch;
    struct option_set set = {.stop_at_operand = true};
    struct error error;
    settings_init(&scratch, &(struct command){0});
    settings_add_groups(&scratch, &set);
    size_t count = 0;
    if (options_parse(&set, words, &scratch.operands, &error)) {
        while (words[count])
            count++;
        count -= scratch.operands.count;
    }
    vec_deinit(&set.groups);
    settings_deinit(&scratch);
    return count;
}

static void inherit_general_flags(struct settings *settings, const struct settings *from)
{
    struct symbol_options *symbols = &settings->input.symbols;
    settings->live.top = from->live.top;
    settings->quiet |= from->quiet;
    settings->verbose |= from->verbose;
    settings->worker_limit = from->worker_limit ?: settings->worker_limit;
    symbols->buildid_dir = from->input.symbols.buildid_dir ?: symbols->buildid_dir;
}

static int run_configured(struct invocation *invocation, const struct settings *from,
                          const char *const *words)
{
    struct settings *settings = &invocation->settings;
    const struct command *command = settings->command;
    struct error error;
    struct error config_error;
    bool configured =
        config_read(&settings->config, &config_error) &&
        config_apply(&settings->config, command->name, &invocation->set, &config_error);
    settings->configured_inputs = settings->inputs;
    settings->inputs = (word_list){0};
    if (from)
        inherit_general_flags(settings, from);
    bool understood = invocation_parse(invocation, words, &error);
    if (settings->help) {
        help_print_command(command, stdout);
        return STATUS_OK;
    }
    if (!understood)
        return command_misused(settings, "%s", error.message);
    if (!configured)
        return command_failed(&config_error);
    if (!question_check(&settings->question, &error))
        return command_misused(settings, "%s", error.message);
    if (!settings_finish(settings, &error))
        return command_failed(&error);
    return command->run(settings, invocation->options);
}

int command_hand_over(const struct settings *from, const struct command *command,
                      const char *const *words)
{
    struct invocation invocation;
    invocation_init(&invocation, command);
    int status = run_configured(&invocation, from, words);
    invocation_deinit(&invocation);
    return status;
}

/* Runs COMMAND with all WORDS but the one at SKIPPED. */
static int run_command(const struct command *command, const char *const *words, size_t skipped)
{
    word_list rest = {0};
    for (size_t i = 0; words[i]; i++)
        if (i != skipped)
            vec_push(&rest, words[i]);
    vec_push(&rest, NULL);
    int status;
    if (!command->divert || !command->divert(rest.items, &status))
        status = command_hand_over(NULL, command, rest.items);
    vec_deinit(&rest);
    return status;
}

static int unknown_command(const char *word)
{
    complain("'%s' is neither a command nor a file (see `perfdrill --help`)", word);
    return STATUS_USAGE;
}

static int run_help(const char *topic)
{
    const struct command *command = topic ? command_named(topic) : &explore_command;
    if (!command)
        return unknown_command(topic);
    help_print_command(command, stdout);
    return STATUS_OK;
}

int command_line_run(const char *const *words)
{
    if (words[0] && (!strcmp(words[0], "--version") || (!strcmp(words[0], "-v") && !words[1]) ||
                     !strcmp(words[0], "version"))) {
        help_print_version(stdout);
        return STATUS_OK;
    }
    size_t place = count_leading_options(words);
    const char *word = words[place];
    if (word && !strcmp(word, "help"))
        return run_help(words[place + 1]);
    const struct command *command = word ? command_named(word) : NULL;
    if (command)
        return run_command(command, words, place);
    if (word && *word != '-' && !strpbrk(word, "./") && access(word, F_OK))
        return unknown_command(word);
    return run_command(&explore_command, words, SIZE_MAX);
}
