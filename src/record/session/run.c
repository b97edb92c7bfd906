#include "record/session/run.h"

#include "record/system/proc.h"

#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

static sigset_t awaited_signals(void)
{
    static const int unless_ignored[] = {SIGTERM, SIGHUP};
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    sigaddset(&set, SIGINT);
    for (size_t i = 0; i < ARRAY_SIZE(unless_ignored); i++) {
        struct sigaction action;
        if (!sigaction(unless_ignored[i], NULL, &action) && action.sa_handler != SIG_IGN)
            sigaddset(&set, unless_ignored[i]);
    }
    return set;
}

static void end_at_once(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    raise(number);
}

/* Sets *DEADLY to a signal that is to end us. */
static void take_signals(struct record_session *session, int fd, int *deadly)
{
    for (struct signalfd_siginfo info; read(fd, &info, sizeof info) > 0;) {
        if (info.ssi_signo == SIGINT) {
            /* The terminal's has reached perf too. */
            session_interrupt(session, info.ssi_code == SI_KERNEL ? 0 : SIGINT);
        } else if (info.ssi_signo != SIGCHLD && *deadly) {
            end_at_once((int)info.ssi_signo); /* the command may be ignoring the first */
        } else if (info.ssi_signo != SIGCHLD) {
            session_interrupt(session, SIGTERM);
            *deadly = (int)info.ssi_signo;
        }
    }
}

static void await_perf(struct record_session *session, int signal_fd, int *deadly)
{
    struct pollfd polled[SESSION_POLLED + 1] = {[SESSION_POLLED] = {signal_fd, POLLIN, 0}};
    for (uint64_t due; session_tend(session, polled, &due);) {
        uint64_t left = due - MIN(due, monotonic_ns());
        struct timespec timeout = {(time_t)(left / 1000000000), (long)(left % 1000000000)};
        ppoll(polled, ARRAY_SIZE(polled), due == UINT64_MAX ? NULL : &timeout, NULL);
        if (polled[SESSION_POLLED].revents)
            take_signals(session, signal_fd, deadly);
    }
    take_signals(session, signal_fd, deadly);
}

bool record_run(const struct record_request *request, struct record_result *result,
                struct error *error)
{
    struct record_session *session = session_create(request, error);
    if (!session)
        return false;
    sigset_t awaited = awaited_signals();
    sigset_t usual;
    pthread_sigmask(SIG_BLOCK, &awaited, &usual);
    int signal_fd = signalfd(-1, &awaited, SFD_CLOEXEC | SFD_NONBLOCK);
    int deadly = 0;
    bool recorded = (signal_fd >= 0 || error_set(error, "cannot run perf: %s", strerror(errno))) &&
                    session_start(session, error);
    if (recorded) {
        await_perf(session, signal_fd, &deadly);
        recorded = session_finish(session, result, error);
    }
    session_destroy(session);
    if (signal_fd >= 0)
        close(signal_fd);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    if (deadly)
        raise(deadly);
    return recorded;
}
