#include "base/file.h"

#include "base/cache_lines.h"
#include "base/intern.h"
#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

static pthread_mutex_t inputs_lock = PTHREAD_MUTEX_INITIALIZER;
static struct intern_table inputs; /* of a device and an inode */

void file_note_input(const struct stat *status)
{
    uint64_t identity[] = {status->st_dev, status->st_ino};
    pthread_mutex_lock(&inputs_lock);
    intern(&inputs, identity, sizeof identity);
    pthread_mutex_unlock(&inputs_lock);
}

bool file_is_input(const struct stat *status)
{
    uint64_t identity[] = {status->st_dev, status->st_ino};
    pthread_mutex_lock(&inputs_lock);
    bool found = intern_find(&inputs, identity, sizeof identity) != NO_ID;
    pthread_mutex_unlock(&inputs_lock);
    return found;
}

/* Such files pass for regular ones, but reading /proc/kmsg or trace_pipe takes what it gives from
 * their proper reader, and reading a PCI resource acts on a device. */
static bool is_kernel_interface(const char *path)
{
    static const uint32_t systems[] = {PROC_SUPER_MAGIC, SYSFS_MAGIC, DEBUGFS_MAGIC, TRACEFS_MAGIC};
    static const char *const harmless[] = {"kallsyms", "kcore", "modules", "notes",
                                           ".note.gnu.build-id"};
    struct statfs system = {0};
    statfs(path, &system);
    bool refused = false;
    for (size_t i = 0; i < ARRAY_SIZE(systems); i++)
        refused |= (uint32_t)system.f_type == systems[i];
    char *real = refused ? realpath(path, NULL) : NULL;
    for (size_t i = 0; real && i < ARRAY_SIZE(harmless); i++)
        refused &= strcmp(basename(real), harmless[i]) != 0;
    free(real);
    return refused;
}

static bool is_regular(const struct stat *status)
{
    if (S_ISREG(status->st_mode))
        return true;
    errno = S_ISDIR(status->st_mode) ? EISDIR : ENXIO;
    return false;
}

int file_open_regular(const char *path, struct stat *status)
{
    if (stat(path, status) || !is_regular(status))
        return -1;
    if (is_kernel_interface(path)) {
        errno = ENXIO;
        return -1;
    }
    file_note_input(status);
    /* The flags and the second check cover a swap between the two calls. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd >= 0 && (fstat(fd, status) || !is_regular(status))) {
        close(fd);
        return -1;
    }
    return fd;
}

char *file_read_whole(const char *path, size_t limit, size_t *size, struct error *error)
{
    enum { BLOCK = 1 << 16 };
    struct stat status;
    int fd = file_open_regular(path, &status);
    if (fd < 0) {
        error_format(error, "%s: %s", path,
                     errno == ENXIO ? "not a regular file" : strerror(errno));
        return NULL;
    }
    bool too_large = (uint64_t)status.st_size > limit;
    struct text content = {.capacity = (too_large ? 0 : (size_t)status.st_size) + BLOCK};
    /* AMD's Zen 3 copies a page three times as slowly to 16 bytes past one, where malloc puts it.
     */
    content.bytes = xmalloc_aligned(CACHE_LINE, content.capacity);
    /* Files in /proc claim to be empty, so read to the end. */
    ssize_t got = 1;
    while (got > 0 && !too_large) {
        size_t wanted = content.capacity - content.length - 1 ?: BLOCK;
        char *room = text_extend(&content, wanted);
        got = TEMP_FAILURE_RETRY(read(fd, room, wanted));
        content.length -= wanted - (got > 0 ? (size_t)got : 0);
        too_large = content.length > limit;
    }
    if (got < 0)
        error_format(error, "%s: %s", path, strerror(errno));
    else if (too_large)
        error_format(error, "%s: larger than the limit of %zu bytes", path, limit);
    close(fd);
    if (got < 0 || too_large) {
        text_deinit(&content);
        return NULL;
    }
    *size = content.length;
    return text_take(&content);
}

const char *file_scratch_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/var/tmp";
}

int file_open_scratch(struct error *error)
{
    char *path = xasprintf("%s/perfdrill-XXXXXX", file_scratch_folder());
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        error_format(error, "cannot make a temporary file in %s: %s; set TMPDIR to another folder",
                     file_scratch_folder(), strerror(errno));
    else
        unlink(path);
    free(path);
    return fd;
}

bool file_write_all(int fd, const void *bytes, size_t size)
{
    for (const char *at = bytes; size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, at, size));
        if (written < 0)
            return false;
        at += written;
        size -= (size_t)written;
    }
    return true;
}
