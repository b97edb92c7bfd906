/* Records until perf ends. Ctrl-C ends only the recording. SIGTERM and SIGHUP end us too, once the
 * recording and its side folder are whole, or else at the second. */
#pragma once

#include "record/session/session.h"

bool record_run(const struct record_request *request, struct record_result *result,
                struct error *error);
