/* One run of perf with all that goes with it: probes before, the watch on the processes during, and
 * the side folder after. There is one at a time. record/session/run.h drives one to its end;
 * another loop can do that as well. */
#pragma once

#include "base/error.h"
#include "record/system/outputs.h"
#include "record/system/request.h"

#include <poll.h>

enum { SESSION_POLLED = 2 };

/* REQUEST must outlive it. Creating it adds the probes, and starts nothing. */
struct record_session *session_create(const struct record_request *request, struct error *error);
bool session_start(struct record_session *session, struct error *error);
/* Does what is due. False once perf has ended. Otherwise, call it again when one of POLLED is
 * ready, on SIGCHLD, or at the monotonic time DUE, which may be UINT64_MAX. */
bool session_tend(struct record_session *session, struct pollfd polled[SESSION_POLLED],
                  uint64_t *due);
/* For a session with streams, which is not finished. The status is waitpid's, once perf has ended.
 */
pid_t session_perf(const struct record_session *session);
struct side_writer *session_side(struct record_session *session);
int session_wait_status(const struct record_session *session);
/* The user wants the recording to end. SIGNAL is passed on to perf unless it is 0. */
void session_interrupt(struct record_session *session, int signal);

struct record_result {
    struct outputs outputs; /* the caller's to deinit */
    int status;             /* the command's, as a shell gives it */
    bool was_interrupted;
};

/* After perf has ended: writes the side folders. False if there is no recording. */
bool session_finish(struct record_session *session, struct record_result *result,
                    struct error *error);
/* Removes the probes. */
void session_destroy(struct record_session *session);
