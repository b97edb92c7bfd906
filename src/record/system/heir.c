#include "record/system/heir.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Nobody must wait for it: not a shell for its job, nor a reader for the end of a pipe. */
static void detach(int notes)
{
    setsid();
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    dup2(notes, STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
}

static void serve(struct heir_duties duties)
{
    _Alignas(max_align_t) char note[LARGEST_HEIR_NOTE];
    for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(STDIN_FILENO, note, sizeof note))) > 0;)
        duties.take_note(duties.context, note, (size_t)size);
    duties.inherit(duties.context);
}

struct heir heir_start(struct heir_duties duties)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return (struct heir){0};
    pid_t pid = fork();
    if (!pid) {
        detach(ends[1]);
        serve(duties);
        _exit(0);
    }
    close(ends[1]);
    if (pid < 0)
        close(ends[0]);
    return pid < 0 ? (struct heir){0} : (struct heir){pid, ends[0]};
}

void heir_tell(struct heir heir, const void *note, size_t size)
{
    if (heir.pid)
        TEMP_FAILURE_RETRY(send(heir.notes, note, size, MSG_NOSIGNAL));
}

void heir_finish(struct heir heir)
{
    if (!heir.pid)
        return;
    shutdown(heir.notes, SHUT_WR);
    TEMP_FAILURE_RETRY(waitpid(heir.pid, NULL, 0));
    close(heir.notes);
}
