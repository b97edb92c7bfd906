#include "ui/terminal_guard.h"

#include "base/error.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <termios.h>
#include <unistd.h>

/* In the order of enum terminal_request. */
static const int signals[TERMINAL_REQUESTS] = {SIGINT, SIGTSTP, SIGWINCH, SIGCONT};

/* Signal handlers read this, so it cannot be passed around. */
static struct {
    int screen_fd; /* that curses writes to */
    int tty, wake_fd;
    struct termios modes;
    _Atomic(const char *) leave; /* NULL unless armed */
    int held_output;
    int real_outputs[STDERR_FILENO + 1]; /* -1 unless held back */
    atomic_bool requests[TERMINAL_REQUESTS];
    struct sigaction previous[TERMINAL_REQUESTS];
} guard;

static void hold_output(void)
{
    fflush(stdout);
    guard.held_output = memfd_create("held-output", MFD_CLOEXEC);
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        guard.real_outputs[fd] =
            guard.held_output >= 0 && isatty(fd) ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : -1;
        if (guard.real_outputs[fd] >= 0)
            dup2(guard.held_output, fd);
    }
}

static void release_output(void)
{
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        if (guard.real_outputs[fd] >= 0) {
            dup2(guard.real_outputs[fd], fd);
            close(guard.real_outputs[fd]);
        }
    }
    if (guard.held_output < 0)
        return;
    char bytes[1024];
    lseek(guard.held_output, 0, SEEK_SET);
    for (ssize_t size; (size = read(guard.held_output, bytes, sizeof bytes)) > 0;)
        file_write_all(guard.tty, bytes, (size_t)size);
    close(guard.held_output);
}

static void restore(void)
{
    const char *leave = atomic_exchange(&guard.leave, NULL);
    if (!leave)
        return;
    /* Where another thread is ending the program, the UI thread may be in the middle of a frame. */
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), guard.screen_fd);
    file_write_all(guard.tty, leave, strlen(leave));
    /* In the background the modes are the shell's, and setting them would stop us. */
    pid_t foreground = tcgetpgrp(guard.tty);
    if (foreground < 0 || foreground == getpgrp())
        tcsetattr(guard.tty, TCSANOW, &guard.modes);
    release_output();
}

/* The kernel stops a job in the background that drains its terminal, until the shell's fg. */
static void await_foreground(void)
{
    TEMP_FAILURE_RETRY(tcdrain(guard.tty));
}

static void note_request(int number)
{
    int saved_errno = errno;
    for (int i = 0; i < TERMINAL_REQUESTS; i++) {
        /* A second Ctrl-C before the first was seen means that the loop is stuck. */
        if (signals[i] == number && atomic_exchange(&guard.requests[i], true) && number == SIGINT) {
            cleanup_run();
            signal(SIGINT, SIG_DFL);
            raise(SIGINT);
        }
    }
    eventfd_write(guard.wake_fd, 1);
    errno = saved_errno;
}

void terminal_guard_init(int screen_fd, int wake_fd)
{
    guard.screen_fd = screen_fd;
    guard.tty = fcntl(screen_fd, F_DUPFD_CLOEXEC, 0);
    guard.wake_fd = wake_fd;
    await_foreground();
    tcgetattr(guard.tty, &guard.modes);
    cleanup_register(restore);
    atexit(restore);
    struct sigaction action = {.sa_handler = note_request, .sa_flags = SA_RESTART};
    for (int i = 0; i < TERMINAL_REQUESTS; i++)
        sigaction(signals[i], &action, &guard.previous[i]);
}

void terminal_guard_deinit(void)
{
    for (int i = 0; i < TERMINAL_REQUESTS; i++)
        sigaction(signals[i], &guard.previous[i], NULL);
    close(guard.tty);
}

void terminal_guard_arm(const char *leave)
{
    await_foreground();
    hold_output();
    guard.leave = leave;
}

void terminal_guard_disarm(void)
{
    if (atomic_exchange(&guard.leave, NULL))
        release_output();
}

bool terminal_guard_take(enum terminal_request request)
{
    return atomic_exchange(&guard.requests[request], false);
}

void terminal_guard_stop(void)
{
    struct sigaction ours;
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    raise(SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
}
