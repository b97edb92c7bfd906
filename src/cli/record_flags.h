/* The flags that `record` and `top` share, and how ours are told from perf's. */
#pragma once

#include "cli/settings.h"
#include "record/system/request.h"

struct record_flags {
    bool no_runtimes, wall, system_calls, stop_threads;
    word_list spans; /* the owner's to deinit */
};

extern const struct option_spec record_flag_rows[];

/* Makes a request of the command line, and returns ACT's status for it. FLAGS lie within OPTIONS,
 * the command's own. */
int record_flags_run(struct settings *settings, void *options, const struct record_flags *flags,
                     int (*act)(struct settings *settings, const struct record_request *request,
                                void *options));
/* False if nothing is named for COMMAND to record, since perf would take the whole system. */
bool record_flags_check_target(const struct record_request *request, const char *command,
                               struct error *error);
