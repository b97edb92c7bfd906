/* One use of a command: its settings and options with their defaults, and the tables that fill
 * them. Making one has no effect outside it, so help and fuzzers make them freely. */
#pragma once

#include "cli/command.h"
#include "cli/settings.h"

/* It points into itself, and so cannot be moved. */
struct invocation {
    struct settings settings;
    void *options;
    struct option_set set;
    size_t own_groups; /* the first of the set's; the others are the same in every command */
};

void invocation_init(struct invocation *invocation, const struct command *command);
/* Reads the NULL-ended WORDS that follow the command's name. */
bool invocation_parse(struct invocation *invocation, const char *const *words, struct error *error);
void invocation_deinit(struct invocation *invocation);

/* Or NULL. */
const struct command *command_named(const char *name);

/* `perfdrill [FILE]`: the report, with the recording as its operand. */
extern const struct command explore_command;
