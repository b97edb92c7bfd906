/* Preloaded, makes every file system refuse O_TMPFILE, as NFS does. */
#include <errno.h>
#include <linux/fcntl.h>

int openat(int folder, const char *path, int flags, ...);

int open(const char *path, int flags, int mode)
{
    if ((flags & O_TMPFILE) != O_TMPFILE)
        return openat(AT_FDCWD, path, flags, mode);
    errno = EOPNOTSUPP;
    return -1;
}

int open64(const char *path, int flags, int mode) __attribute__((alias("open")));
