#include "perfdata/spool.h"

#include "perfdata/packed_copy.h"
#include "perfdata/store.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PIPE_SIZE = 1 << 20, CANCEL_CHECK_MS = 50 };

static struct spool {
    struct spool *next;
    char *path;
    int pipe; /* -1 once it has ended */
    struct packed_copy *copy;
    struct error failure; /* bytes were lost, so every later reading fails too */
} * spools;

bool spool_adopt(const char *path, const char *name, int fd, const void *bytes, size_t size,
                 struct error *error)
{
    struct spool *spool = NEW(struct spool, 1);
    *spool = (struct spool){spools, xstrdup(path), fd, packed_copy_create(name), {""}};
    spools = spool;
    return packed_copy_append(spool->copy, bytes, size, &spool->failure) ||
           error_set(error, "%s", spool->failure.message);
}

static struct spool *find_spool(const char *path, const char *name, struct error *error)
{
    for (struct spool *spool = spools; spool; spool = spool->next)
        if (!strcmp(spool->path, path))
            return spool;
    /* Without O_NONBLOCK, the wait for a FIFO's writer could not be cancelled. */
    int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                               : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (fd < 0) {
        error_format(error, "%s: %s", name, strerror(errno));
        return NULL;
    }
    fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
    return spool_adopt(path, name, fd, NULL, 0, error) ? spools : NULL;
}

/* While bytes are copied out of a pipe, its writer must wait. Moving them to a pipe of our own, the
 * RELAY, copies nothing. */
static ssize_t read_through(int fd, const int *relay, void *bytes, size_t size)
{
    if (relay[0] < 0)
        return read(fd, bytes, size);
    ssize_t moved = splice(fd, NULL, relay[1], NULL, size, SPLICE_F_NONBLOCK);
    for (ssize_t done = 0, got; done < moved; done += got)
        if ((got = read(relay[0], (char *)bytes + done, (size_t)(moved - done))) <= 0)
            return got;
    return moved;
}

static void take_bytes(struct spool *spool, const int *relay, const char *name, struct job *job)
{
    if (poll(&(struct pollfd){spool->pipe, POLLIN, 0}, 1, CANCEL_CHECK_MS) <= 0)
        return;
    size_t size;
    void *room = packed_copy_room(spool->copy, &size);
    ssize_t got = read_through(spool->pipe, relay, room, size);
    if (got > 0) {
        packed_copy_advance(spool->copy, (size_t)got, &spool->failure);
        job_advance(job, (uint64_t)got);
    } else if (!got) {
        packed_copy_end(spool->copy, &spool->failure);
        close(spool->pipe);
        spool->pipe = -1;
    } else if (errno != EINTR && errno != EAGAIN) {
        error_format(&spool->failure, "%s: %s", name, strerror(errno));
    }
}

/* Reads on until there are LIMIT bytes, unless that is 0. False if any were lost. */
static bool fill(struct spool *spool, const char *name, uint64_t limit, struct job *job)
{
    job_begin_stage(job, "Reading the pipe", 0);
    job_advance(job, packed_copy_size(spool->copy));
    int relay[2] = {-1, -1};
    bool is_pipe = fcntl(spool->pipe, F_GETPIPE_SZ) > 0;
    if (is_pipe && !pipe2(relay, O_CLOEXEC))
        fcntl(relay[0], F_SETPIPE_SZ, PACKED_BLOCK_SIZE);
    if (!limit && job_workers(job) > 2) /* the pipe's writer needs a CPU too */
        packed_copy_pack_aside(spool->copy);
    while (!*spool->failure.message && spool->pipe >= 0 && !job_cancelled(job) &&
           (!limit || packed_copy_size(spool->copy) < limit))
        take_bytes(spool, relay, name, job);
    packed_copy_settle(spool->copy, &spool->failure);
    for (int i = 0; i < 2 && relay[i] >= 0; i++)
        close(relay[i]);
    return !*spool->failure.message;
}

/* Endless input of another kind must not fill the disk before it is refused. */
static bool is_recording(struct spool *spool, const char *name, struct job *job)
{
    char magic[MAGIC_SIZE];
    return fill(spool, name, sizeof magic, job) && packed_copy_size(spool->copy) >= sizeof magic &&
           packed_copy_read(spool->copy, 0, magic, sizeof magic, &spool->failure) &&
           header_has_magic(magic, sizeof magic);
}

static bool open_spool(struct stream *stream, const char *path, const char *name, uint64_t limit,
                       bool any_kind, bool *whole, struct job *job, struct error *error)
{
    struct spool *spool = find_spool(path, name, error);
    if (!spool)
        return false;
    if (any_kind || is_recording(spool, name, job))
        fill(spool, name, limit, job);
    if (*spool->failure.message)
        return error_set(error, "%s", spool->failure.message);
    stream_init_copy(stream, name, spool->copy);
    *whole = spool->pipe < 0;
    return true;
}

bool spool_open(struct stream *stream, const char *path, const char *name, uint64_t limit,
                bool *whole, struct job *job, struct error *error)
{
    return open_spool(stream, path, name, limit, false, whole, job, error);
}

bool spool_open_any(struct stream *stream, const char *path, const char *name, uint64_t limit,
                    struct job *job, struct error *error)
{
    bool whole;
    return open_spool(stream, path, name, limit, true, &whole, job, error);
}
