/* The flags that `record` and `top` share, and how ours are told from perf's. */
#pragma once

#include "cli/settings.h"
#include "record/system/request.h"

struct record_flags {
    bool no_runtimes, wall, system_calls, stop_threads;
    word_list spans; /* the owner's to deinit */
};

extern const struct option_spec record_flag_rows[];

/* The command's flags have been read only up to the first value of perf's, as in `-p 42 --wall`.
 * This takes the rest out of the operands, and into its OPTIONS. */
bool take_own_flags(struct settings *settings, void *options, struct error *error);
/* It points into all three. */
struct record_request record_flags_request(const struct record_flags *flags,
                                           const struct perf_words *given,
                                           const struct settings *settings);
/* False if nothing is named for COMMAND to record, since perf would take the whole system. */
bool record_flags_check_target(const struct record_request *request, const char *command,
                               struct error *error);
