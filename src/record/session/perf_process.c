#include "record/session/perf_process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void close_if_open(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

bool perf_control_init(struct perf_control *control, struct error *error)
{
    int commands[2] = {-1, -1};
    int answers[2] = {-1, -1};
    bool made = !pipe2(commands, O_CLOEXEC) && !pipe2(answers, O_CLOEXEC | O_NONBLOCK);
    *control = (struct perf_control){commands[1], answers[0], {commands[0], answers[1]}, "", false};
    snprintf(control->flag, sizeof control->flag, "--control=fd:%d,%d", commands[0], answers[1]);
    return made || error_set(error, "cannot run perf: %s", strerror(errno));
}

void perf_control_ping(struct perf_control *control)
{
    static const char ping[] = "ping\n";
    if (control->commands >= 0 && !control->awaits_answer)
        control->awaits_answer = write(control->commands, ping, strlen(ping)) > 0;
}

bool perf_control_take_answer(struct perf_control *control)
{
    char answer[64];
    bool has_come = control->answers >= 0 && read(control->answers, answer, sizeof answer) > 0;
    control->awaits_answer &= !has_come;
    return has_come;
}

/* Their ends stay open until now, so that ours never break. */
void perf_control_deinit(struct perf_control *control)
{
    close_if_open(&control->commands);
    close_if_open(&control->answers);
    close_if_open(&control->their_ends[0]);
    close_if_open(&control->their_ends[1]);
}

static _Atomic pid_t running_perf;

bool perf_process_reap(int *status)
{
    pid_t perf = running_perf;
    if (perf && waitpid(perf, status, WNOHANG) == 0)
        return false;
    running_perf = 0;
    return true;
}

/* It gets a moment to end, since probes cannot be removed while it has them open. */
static void stop_perf(void)
{
    enum { PATIENCE_MS = 3000, STEP_MS = 10 };
    pid_t perf = running_perf;
    if (perf)
        kill(perf, SIGTERM);
    for (int waited = 0, status; waited < PATIENCE_MS && !perf_process_reap(&status);
         waited += STEP_MS)
        poll(NULL, 0, STEP_MS);
}

/* Returns only if it fails. posix_spawn could not tie perf's life to ours. */
static void become_perf(const char *const *words, char *const *environment,
                        const struct perf_control *control, const struct perf_streams *streams,
                        pid_t parent)
{
    signal(SIGINT, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int i = 0; i < 2; i++)
        if (control->their_ends[i] >= 0)
            fcntl(control->their_ends[i], F_SETFD, 0);
    if (streams) {
        setsid();
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(streams->records, STDOUT_FILENO);
        dup2(streams->output, STDERR_FILENO);
    }
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() == parent)
        execvpe(words[0], (char *const *)words, environment);
}

bool perf_process_start(const char *const *words, char *const *environment,
                        const struct perf_control *control, const struct perf_streams *streams,
                        pid_t *pid, struct error *error)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC))
        return error_set(error, "cannot run perf: %s", strerror(errno));
    cleanup_register(stop_perf);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the status would be lost */
    pid_t parent = getpid();
    *pid = fork();
    if (!*pid) {
        become_perf(words, environment ?: environ, control, streams, parent);
        (void)!write(report[1], &errno, sizeof errno);
        _exit(1);
    }
    int failure = *pid < 0 ? errno : 0;
    close(report[1]);
    if (TEMP_FAILURE_RETRY(read(report[0], &failure, sizeof failure)) > 0)
        TEMP_FAILURE_RETRY(waitpid(*pid, NULL, 0));
    close(report[0]);
    running_perf = failure ? 0 : *pid;
    if (failure == ENOENT)
        return error_set(error, "perf is not installed; install linux-perf (Debian), "
                                "linux-tools-generic (Ubuntu) or perf (Fedora, SUSE, Arch)");
    return !failure || error_set(error, "cannot run perf: %s", strerror(failure));
}
