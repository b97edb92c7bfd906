#include "cli/process.h"

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static atomic_bool outlives_reader;

static bool reader_has_left(void)
{
    struct pollfd output = {STDOUT_FILENO, 0, 0};
    return poll(&output, 1, 0) > 0 && output.revents & (POLLERR | POLLHUP);
}

static void end_by_signal(int number, siginfo_t *info, void *context UNUSED)
{
    /* These stay mapped. A recording has a handler of its own. */
    if (number == SIGBUS && info->si_code == BUS_ADRERR)
        fatal("a binary or debug file was cut while it was open; run the command again");
    cleanup_run();
    signal(number, SIG_DFL); /* only now, since other threads may fault meanwhile */
    raise(number);
}

/* On any other pipe the write just fails, and its caller reports that. */
static void end_if_reader_has_left(int number UNUSED)
{
    int cause = errno;
    if (!outlives_reader && reader_has_left()) {
        cleanup_run();
        _exit(0);
    }
    errno = cause;
}

static void clean_up_after(int number)
{
    struct sigaction old;
    /* nohup, or a sanitizer, may have been here first. */
    if (!sigaction(number, NULL, &old) && old.sa_handler == SIG_DFL)
        sigaction(
            number,
            &(struct sigaction){.sa_sigaction = end_by_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK},
            NULL);
}

static void handle_signals(void)
{
    static const int deadly[] = {SIGHUP,  SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGSEGV, SIGBUS,
                                 SIGILL,  SIGFPE, SIGABRT, SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM,
                                 SIGPROF, SIGIO,  SIGPWR,  SIGSYS,  SIGTRAP};
    for (size_t i = 0; i < ARRAY_SIZE(deadly); i++)
        clean_up_after(deadly[i]);
#ifdef SIGSTKFLT
    clean_up_after(SIGSTKFLT);
#endif
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        clean_up_after(number);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = end_if_reader_has_left}, NULL);
    signal(SIGXFSZ, SIG_IGN); /* the write fails instead, and is reported */
}

/* After `2>&-`, the next file that we opened would get the warnings. Writing still fails. */
static void occupy_closed_descriptors(void)
{
    int fd;
    while ((fd = open("/dev/null", O_RDONLY)) >= 0 && fd <= STDERR_FILENO)
        continue;
    if (fd >= 0)
        close(fd);
}

void process_prepare(void)
{
    occupy_closed_descriptors();
    memory_prepare_heap();
    thread_add_signal_stack();
    handle_signals();
}

void process_outlive_reader(void)
{
    outlives_reader = true;
}

void process_owes_file(const char *path)
{
    struct stat named;
    struct stat output;
    if (stat(path, &named) || fstat(STDOUT_FILENO, &output) || !file_is_same(&named, &output))
        process_outlive_reader();
}

bool process_finish_output(void)
{
    if (!fflush(stdout) && !ferror(stdout))
        return true;
    int cause = errno ?: EIO;
    if (outlives_reader && reader_has_left())
        return true;
    complain("cannot write to standard output: %s", strerror(cause));
    return false;
}
