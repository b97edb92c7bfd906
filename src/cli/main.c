#include "cli/command.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static void end_by_signal(int number)
{
    cleanup_run();
    raise(number);
}

/* Whoever read our output has all that they wanted. */
static void end_quietly(int number)
{
    (void)number;
    cleanup_run();
    _exit(STATUS_OK);
}

static void handle_signals(void)
{
    static const int deadly[] = {SIGHUP,  SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGSEGV, SIGBUS,
                                 SIGILL,  SIGFPE, SIGABRT, SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM,
                                 SIGPROF, SIGIO,  SIGPWR,  SIGSYS,  SIGTRAP};
    const struct sigaction ending = {.sa_handler = end_by_signal, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < ARRAY_SIZE(deadly); i++) {
        struct sigaction old;
        /* nohup, or a sanitizer, may have been here first. */
        if (!sigaction(deadly[i], NULL, &old) && old.sa_handler == SIG_DFL)
            sigaction(deadly[i], &ending, NULL);
    }
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = end_quietly}, NULL);
    signal(SIGXFSZ, SIG_IGN); /* the write fails instead, and is reported */
}

int main(int argc, char **argv)
{
    handle_signals();
    int status = command_line_run((const char *const *)argv + (argc > 0));
    bool failed_before = ferror(stdout);
    if ((fflush(stdout) || failed_before) && status == STATUS_OK) {
        complain("cannot write to standard output: %s", strerror(errno ? errno : EIO));
        status = STATUS_FAILED;
    }
    cleanup_run();
    return status;
}
