/* What every command is told: the flags that commands share, the operands and the configuration.
 * cli/loading.h turns these into open inputs and profiles. */
#pragma once

#include "annotate/options.h"
#include "base/job.h"
#include "cli/command.h"
#include "cli/live_options.h"
#include "cli/user_config.h"
#include "model/rows/question_settings.h"
#include "trace/itrace.h"

struct filter_target {
    struct filters *filters;
    enum filter_kind kind;
};

/* It points into itself, and so cannot be moved. */
struct settings {
    const struct command *command;
    word_list operands;
    struct config config;
    bool help, quiet, verbose;
    unsigned worker_limit; /* 0 for none */
    struct job job;        /* for the command's own work; it knows the number of workers */

    word_list inputs;            /* each -i; see settings_input */
    word_list configured_inputs; /* which those replace */
    bool header, header_only, full_header;
    struct input_options input;
    struct profile_options profile;
    struct itrace_options itrace;
    const char *itrace_letters; /* as they were typed, or NULL */

    struct question question;
    const char *dlfilter;
    word_list dlfilter_arguments;

    enum choice explorer; /* --tui against --stdio */
    struct annotate_options annotate;
    struct live_settings live;
    bool exploring; /* the explorer has the terminal, so loading must not print */

    /* Private. */
    VEC(struct unpacked_input *) unpacked;
    struct option_spec *question_rows;
    struct option_spec filter_rows[FILTER_KINDS + 4];
    struct filter_target filter_targets[FILTER_KINDS];
};

void settings_init(struct settings *settings, const struct command *command);
/* Appends the question's settings that the command takes, a group for each topic. */
void settings_add_question(struct settings *settings, struct option_set *set);
/* Appends the tables of the shared flags that the command takes. */
void settings_add_groups(struct settings *settings, struct option_set *set);
/* Checks the paths that the flags name and works out what follows from them, once all are read. */
bool settings_finish(struct settings *settings, struct error *error);
void settings_deinit(struct settings *settings);

/* The first -i. Without one, the configuration's; or standard input if that is a pipe that brings
 * something, and otherwise perf.data. */
const char *settings_input(struct settings *settings);
/* Whether PATH leads to the file of an input. */
bool settings_names_input(struct settings *settings, const char *path);
