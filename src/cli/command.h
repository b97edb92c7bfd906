/* A command is a row: its words for help, its flags and the function that runs it. By the time it
 * runs, its defaults, the configuration and the command line have been applied, in that order.
 * cli/buildid_list.c is a short example. */
#pragma once

#include "base/options.h"

enum exit_status { STATUS_OK, STATUS_FAILED, STATUS_USAGE };

/* The flags that fill `struct settings`, beside the general ones, which every command has. */
enum shared_flags {
    SHARED_INPUT = 1 << 0,    /* -i, -f, --header, --header-only, -I */
    SHARED_SYMBOLS = 1 << 1,  /* --symfs, -k, --kallsyms, --inline, --max-stack, --itrace... */
    SHARED_FILTERS = 1 << 2,  /* -c, -d, -S, --pid, --tid, -C, --time, --focus..., --dlfilter */
    SHARED_EXPLORER = 1 << 3, /* --stdio, --view, --select, and the flags of listings */
    SHARED_PROFILE = SHARED_INPUT | SHARED_SYMBOLS | SHARED_FILTERS,
};

struct command_table {
    const char *title;
    const struct option_spec *rows;
    size_t offset; /* within the command's options, of the structure that the rows describe */
};

struct settings;

struct command {
    const char *name;
    const char *summary;     /* one line, no full stop */
    const char *usage;       /* what follows the name, such as "[OPTIONS] [SYMBOL]" */
    const char *description; /* sentences for --help and the manual, or NULL */
    unsigned shared;         /* enum shared_flags; the command's own rows win over these */
    unsigned asker;          /* one of enum askers, for its settings of the question; or 0 */
    struct command_table tables[4];
    const char *refused; /* these three as in struct option_set */
    bool stop_at_operand, pass_unknown;
    unsigned max_operands;
    size_t options_size;
    void (*init)(void *options);   /* sets defaults other than zero, or NULL */
    void (*deinit)(void *options); /* or NULL */
    /* Sees the words first, and may do all that they ask instead; or NULL. */
    bool (*divert)(const char *const *words, int *status);
    /* Returns an exit status. The operands are in the settings. Whoever calls this flushes and
     * checks standard output afterwards. */
    int (*run)(struct settings *settings, void *options);
};

extern const struct command report_command, annotate_command, script_command, diff_command,
    c2c_command, mem_command, buildid_list_command, evlist_command, sched_command, export_command,
    bundle_command, record_command, top_command, demo_command;

/* Ended by NULL. */
extern const struct command *const commands[];

/* Runs the NULL-ended WORDS as if they followed the program's name, and returns the exit status. */
int command_line_run(const char *const *words);

/* Runs COMMAND on the NULL-ended WORDS, with the general flags that FROM, if any, was given. */
int command_hand_over(const struct settings *from, const struct command *command,
                      const char *const *words);

/* These print a message and return the status to end with. */
int command_failed(const struct error *error);
int command_misused(const struct settings *settings, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
