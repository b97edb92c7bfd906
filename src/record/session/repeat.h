/* Records one command several times, into a folder that `diff` takes for a set of runs. */
#pragma once

#include "record/session/session.h"

enum { MOST_REPEATS = 100 };

/* False if the request cannot be repeated. */
bool record_repeat_check(const struct record_request *request, unsigned count, struct error *error);
/* The request's output names the folder, which gets run-001.data and so on; an earlier set becomes
 * FOLDER.old. A run that fails or is interrupted ends the series, and stays out of the set. The
 * result lists the whole runs, or else that one. */
bool record_repeat(const struct record_request *request, unsigned count,
                   struct record_result *result, struct error *error);
