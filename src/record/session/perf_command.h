/* The command line that perf gets: what the request's flags and our defaults add, and then the
 * user's own words. Building it changes nothing outside. */
#pragma once

#include "base/arena.h"
#include "record/system/abilities.h"
#include "record/system/request.h"

struct perf_command {
    VEC(const char *) words; /* ended by NULL */
    bool skips_build_ids;    /* perf will keep no copies of the binaries, though that was wanted */
    struct arena arena;
};

/* False if the request's flags cannot go together. */
bool perf_command_check(const struct record_request *request, struct error *error);
/* MORE, which is ended by NULL, comes before the user's words. All strings must outlive it. */
void perf_command_init(struct perf_command *command, const struct record_request *request,
                       const struct abilities *can, const char *const *more);
void perf_command_deinit(struct perf_command *command);
