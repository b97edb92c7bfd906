#include "record/runtimes/agents.h"

#include "base/file.h"
#include "base/memory.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <zlib.h>

static const struct agent_file {
    const char *name;
    size_t size;
    const unsigned char *bytes;
} files[] = {
#include "agents/files.inc"
};

/* Another recording may be at the same work. A server that drops its rights must still read it. */
static bool unpack_file(const char *folder, const struct agent_file *file)
{
    char *path = xasprintf("%s/%s", folder, file->name);
    char *draft = xasprintf("%s.XXXXXX", path);
    struct stat status;
    bool is_there = !stat(path, &status) && (size_t)status.st_size == file->size;
    int fd = is_there ? -1 : mkostemp(draft, O_CLOEXEC);
    if (fd >= 0) {
        bool is_written = file_write_all(fd, file->bytes, file->size) && !fchmod(fd, 0644);
        is_there = !close(fd) && is_written && !rename(draft, path);
        if (!is_there)
            unlink(draft);
    }
    free(draft);
    free(path);
    return is_there;
}

/* Under sudo it may be another user's, who must not choose what root runs. */
static bool suits(const char *cache)
{
    struct stat status;
    struct statvfs mount;
    return *cache == '/' && !strchr(cache, ':') && !stat(cache, &status) &&
           (!status.st_uid || status.st_uid == geteuid()) &&
           (!(status.st_mode & S_IWOTH) || status.st_mode & S_ISVTX) && !statvfs(cache, &mount) &&
           !(mount.f_flag & ST_NOEXEC);
}

static char *unpack_in(const char *cache)
{
    char *real = *cache == '/' ? realpath(cache, NULL) : NULL;
    uLong sum = 0;
    for (size_t i = 0; i < ARRAY_SIZE(files); i++)
        sum = crc32(sum, files[i].bytes, (uInt)files[i].size);
    char *folder =
        real && suits(real) ? xasprintf("%s" AGENTS_MARK "%u-%08lx", real, geteuid(), sum) : NULL;
    free(real);
    if (folder && !mkdir(folder, 0755))
        chmod(folder, 0755);
    struct stat status;
    bool is_ready = folder && !lstat(folder, &status) && S_ISDIR(status.st_mode) &&
                    status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
    for (size_t i = 0; is_ready && i < ARRAY_SIZE(files); i++)
        is_ready = unpack_file(folder, &files[i]);
    if (is_ready)
        return folder;
    free(folder);
    return NULL;
}

/* Frees CACHE, which is made if need be. */
static char *unpack_in_new(char *cache)
{
    char *parent = xstrndup(cache, (size_t)(basename(cache) - cache));
    if (suits(parent))
        mkdir(cache, 0700);
    char *folder = unpack_in(cache);
    free(parent);
    free(cache);
    return folder;
}

char *agents_unpack(void)
{
    char *folder = unpack_in_new(xstrdup(getenv("XDG_CACHE_HOME") ?: ""));
    /* Other users cannot read root's home, and what root starts may become one of them. */
    if (!folder && !geteuid())
        folder = unpack_in("/var/cache");
    if (!folder && getenv("HOME"))
        folder = unpack_in_new(xasprintf("%s/.cache", getenv("HOME")));
    return folder ?: unpack_in("/var/tmp");
}
