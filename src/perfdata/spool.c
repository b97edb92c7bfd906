#include "perfdata/spool.h"

#include "base/file.h"
#include "perfdata/store.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK_SIZE = 1 << 20, CANCEL_CHECK_MS = 50 };

static struct spool {
    struct spool *next;
    char *path;
    int pipe; /* -1 once it has ended */
    int file;
    uint64_t size;
    struct error failure; /* bytes were lost, so every later reading fails too */
} * spools;

bool spool_write(int fd, const void *bytes, size_t size, const char *name, struct error *error)
{
    return file_write_all(fd, bytes, size) ||
           error_set(error,
                     "%s: cannot write its temporary copy in %s: %s; set TMPDIR to a folder "
                     "with more room",
                     name, file_scratch_folder(), strerror(errno));
}

bool spool_adopt(const char *path, const char *name, int fd, const void *bytes, size_t size,
                 struct error *error)
{
    int file = file_open_scratch(error);
    if (file < 0) {
        close(fd);
        return false;
    }
    struct spool *spool = NEW(struct spool, 1);
    *spool = (struct spool){spools, xstrdup(path), fd, file, size, {""}};
    spools = spool;
    return spool_write(file, bytes, size, name, &spool->failure) ||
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
    fcntl(fd, F_SETPIPE_SZ, BLOCK_SIZE);
    return spool_adopt(path, name, fd, NULL, 0, error) ? spools : NULL;
}

/* Endless input of another kind must not fill the disk before it is refused. */
static bool is_foreign(const struct spool *spool)
{
    char magic[MAGIC_SIZE];
    return pread(spool->file, magic, sizeof magic, 0) == sizeof magic &&
           !header_has_magic(magic, sizeof magic);
}

static bool take_block(struct spool *spool, void *block, const char *name, struct job *job)
{
    if (poll(&(struct pollfd){spool->pipe, POLLIN, 0}, 1, CANCEL_CHECK_MS) <= 0)
        return true;
    ssize_t got = read(spool->pipe, block, BLOCK_SIZE);
    if (got < 0)
        return errno == EINTR || errno == EAGAIN ||
               error_set(&spool->failure, "%s: %s", name, strerror(errno));
    if (!spool_write(spool->file, block, (size_t)got, name, &spool->failure))
        return false;
    spool->size += (uint64_t)got;
    job_advance(job, (uint64_t)got);
    if (!got) {
        close(spool->pipe);
        spool->pipe = -1;
    }
    return true;
}

static bool open_spool(struct stream *stream, const char *path, const char *name, uint64_t limit,
                       bool any_kind, bool *whole, struct job *job, struct error *error)
{
    struct spool *spool = find_spool(path, name, error);
    if (!spool)
        return false;
    job_begin_stage(job, "Reading the pipe", 0);
    job_advance(job, spool->size);
    void *block = xmalloc(BLOCK_SIZE);
    bool sound = !*spool->failure.message;
    while (sound && spool->pipe >= 0 && (!limit || spool->size < limit) && !job_cancelled(job) &&
           (any_kind || !is_foreign(spool)))
        sound = take_block(spool, block, name, job);
    free(block);
    if (!sound)
        return error_set(error, "%s", spool->failure.message);

    int fd = fcntl(spool->file, F_DUPFD_CLOEXEC, 0);
    if (fd < 0)
        return error_set(error, "%s: %s", name, strerror(errno));
    stream_init(stream, name, fd, spool->size);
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
