#include "record/runtimes/jvm_attach.h"

#include "record/system/proc.h"
#include "symbols/jit/runtimes.h"

#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { SHORTEST_RETRY_NS = 2000000, RETRIES_AS_AGE_DOUBLES = 12, LAST_ANSWER_MS = 1000 };
/* A JVM that first touches a large heap takes long to start. */
#define LONGEST_START_NS (600 * 1000000000ULL)

void jvm_attach_begin(struct jvm_attachments *attachments, pid_t pid)
{
    vec_each (jvm, &attachments->waiting)
        if (jvm->pid == pid)
            return;
    vec_push(&attachments->waiting, {pid, -1, monotonic_ns()});
}

/* Anybody may have made a socket of that name. */
static int connect_to(pid_t pid)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, JVM_SOCKET, pid);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct ucred peer;
    if (fd < 0 || (!connect(fd, (const struct sockaddr *)&address, sizeof address) &&
                   !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) &&
                   peer.pid == pid))
        return fd;
    close(fd);
    return -1;
}

static bool is_answered(struct jvm_attachment *jvm, int patience_ms)
{
    if (jvm->connection < 0)
        return true;
    if (poll(&(struct pollfd){jvm->connection, POLLIN, 0}, 1, patience_ms) <= 0)
        return false;
    close(jvm->connection);
    jvm->connection = -1;
    return true;
}

/* The protocol's version, the request, and its three arguments: the path, that it is absolute, and
 * no options. Each ends with a NUL. */
static void ask(struct jvm_attachment *jvm, const char *agents_folder)
{
    jvm->connection = connect_to(jvm->pid);
    if (jvm->connection < 0)
        return;
    struct text request = {0};
    text_printf(&request, "1%cload%c%s/" JVM_AGENT "%ctrue%c%c", 0, 0, agents_folder, 0, 0, 0);
    send(jvm->connection, request.bytes, request.length, MSG_NOSIGNAL);
    text_deinit(&request);
}

uint64_t jvm_attach_tend(struct jvm_attachments *attachments, struct runtime_processes *processes,
                         const char *agents_folder)
{
    uint64_t now = monotonic_ns(), next = UINT64_MAX;
    size_t left = 0;
    vec_each (jvm, &attachments->waiting) {
        if (now >= jvm->due) {
            const struct runtime_process *process = runtime_process(processes, jvm->pid);
            uint64_t age = now - jvm->since;
            jvm->due = now + MAX(SHORTEST_RETRY_NS, age / RETRIES_AS_AGE_DOUBLES);
            if (is_answered(jvm, 0)) {
                if (process->dump_path || process->end || age > LONGEST_START_NS)
                    continue;
                if (!(process->asked >> JVM_DUMP & 1))
                    ask(jvm, agents_folder);
            }
        }
        next = MIN(next, jvm->due);
        attachments->waiting.items[left++] = *jvm;
    }
    attachments->waiting.count = left;
    return next;
}

void jvm_attach_finish(struct jvm_attachments *attachments)
{
    vec_each (jvm, &attachments->waiting)
        if (!is_answered(jvm, LAST_ANSWER_MS))
            close(jvm->connection);
    vec_deinit(&attachments->waiting);
}
