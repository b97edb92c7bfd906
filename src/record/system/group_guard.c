#include "record/system/group_guard.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 2000, STEP_MS = 10 };

/* It calls only what is safe after a fork among threads. */
static _Noreturn void guard_group(pid_t group, int lifeline)
{
    setsid();
    dup2(lifeline, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    char byte;
    (void)!read(STDIN_FILENO, &byte, 1);
    kill(-group, SIGTERM);
    kill(-group, SIGCONT);
    for (int waited = 0; !kill(-group, 0); waited += STEP_MS) {
        if (waited >= PATIENCE_MS) {
            kill(-group, SIGKILL);
            break;
        }
        poll(NULL, 0, STEP_MS);
    }
    _exit(0);
}

bool group_guard_init(struct group_guard *guard, pid_t group, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return error_set(error, "cannot run perf: %s", strerror(errno));
    /* The guard keeps them blocked, so that no handler of ours runs in it. */
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    pid_t pid = fork();
    if (!pid)
        guard_group(group, ends[0]);
    int cause = errno;
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    close(ends[0]);
    if (pid < 0) {
        close(ends[1]);
        return error_set(error, "cannot run perf: %s", strerror(cause));
    }
    *guard = (struct group_guard){group, pid, ends[1]};
    return true;
}

void group_guard_tend(struct group_guard *guard)
{
    if (!guard->pid || !kill(-guard->group, 0) || errno != ESRCH)
        return;
    kill(guard->pid, SIGKILL);
    group_guard_let_go(guard);
    group_guard_deinit(guard);
}

void group_guard_let_go(struct group_guard *guard)
{
    if (guard->pid && guard->lifeline >= 0)
        close(guard->lifeline);
    guard->lifeline = -1;
}

void group_guard_deinit(struct group_guard *guard)
{
    if (guard->pid)
        TEMP_FAILURE_RETRY(waitpid(guard->pid, NULL, 0));
    *guard = (struct group_guard){0};
}
