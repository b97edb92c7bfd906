#include "bundle/unpack.h"

#include "base/file.h"
#include "base/memory.h"
#include "bundle/libarchive.h"
#include "bundle/private_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum compression { NOT_AN_ARCHIVE, PLAIN, ZSTD, BZIP2, GZIP, XZ };

static enum compression compression_of(int fd)
{
    static const struct {
        size_t offset;
        const char *magic;
    } marks[] = {
        [PLAIN] = {257, "ustar"}, [ZSTD] = {0, "\x28\xb5\x2f\xfd"}, [BZIP2] = {0, "BZh"},
        [GZIP] = {0, "\x1f\x8b"}, [XZ] = {0, "\xfd\x37zXZ"},
    };
    char start[512] = {0};
    if (pread(fd, start, sizeof start, 0) < 0 || !memcmp(start, "PERFILE2", 8) ||
        !memcmp(start, "2ELIFREP", 8))
        return NOT_AN_ARCHIVE;
    for (enum compression kind = PLAIN; kind < ARRAY_SIZE(marks); kind++)
        if (!memcmp(start + marks[kind].offset, marks[kind].magic, strlen(marks[kind].magic)))
            return kind;
    return NOT_AN_ARCHIVE;
}

bool is_archive(const char *path)
{
    struct stat status;
    int fd = file_open_regular(path, &status);
    if (fd < 0)
        return false;
    enum compression compression = compression_of(fd);
    close(fd);
    return compression != NOT_AN_ARCHIVE;
}

#ifdef HAVE_LIBARCHIVE

enum { MOST_MEMBERS = 200000, ALWAYS_ALLOWED = 256 << 20, GREATEST_RATIO = 1000, BLOCK = 1 << 17 };

struct unpacking {
    struct archive *archive;
    const char *folder;
    struct unpack_budget *budget;
    struct job *job;
    char block[BLOCK];
};

static bool archive_failed(const struct unpacking *unpacking, struct error *error)
{
    return error_set(error, "the archive is damaged or incomplete at byte %" PRId64 ": %s",
                     (int64_t)libarchive.archive_filter_bytes(unpacking->archive, -1),
                     libarchive.archive_error_string(unpacking->archive) ?: "unexpected end");
}

static bool is_build_id(const char *component)
{
    size_t length = strspn(component, "0123456789abcdef");
    return length >= 16 && length <= 40 && (!component[length] || component[length] == '/');
}

/* `perf archive` stores PATH/ID/elf, or in the older layout PATH/ID, with a link from .build-id. */
static char *name_in_folder(const char *name)
{
    while (!strncmp(name, "./", 2))
        name += 2;
    const char *id = NULL;
    const char *last = strrchr(name, '/');
    if (last && strncmp(name, ".build-id/", 10) && strncmp(name, "sources/", 8)) {
        const char *before = memrchr(name, '/', last - name);
        id = is_build_id(last + 1)               ? last + 1
             : before && is_build_id(before + 1) ? before + 1
                                                 : NULL;
    }
    return id ? xasprintf(".build-id/%.2s/%s", id, id + 2) : xstrdup(name);
}

static char *prepare_path(const struct unpacking *unpacking, const char *name, struct error *error)
{
    char *placed = is_confined_name(name) ? name_in_folder(name) : NULL;
    char *path =
        placed ? private_folder_prepare(unpacking->folder, placed, &unpacking->budget->entries)
               : NULL;
    if (!path)
        error_format(error,
                     "the name '%.200s' leads out of the archive, or is over %d folders deep", name,
                     DEEPEST_PRIVATE_NAME);
    free(placed);
    return path;
}

static bool cannot_write(const char *path, struct error *error)
{
    return error_set(error, "cannot write %.400s: %s%s", path, strerror(errno),
                     errno == ENOSPC || errno == EDQUOT ? "; set TMPDIR to another folder" : "");
}

static bool copy_contents(struct unpacking *unpacking, int fd, const char *path, uint64_t left,
                          struct error *error)
{
    for (;;) {
        ssize_t size = libarchive.archive_read_data(unpacking->archive, unpacking->block, BLOCK);
        if (size <= 0)
            return !size || archive_failed(unpacking, error);
        /* The map of a sparse member can reach beyond the size that it states. */
        if (__builtin_sub_overflow(left, size, &left))
            return error_set(error, "the archive is damaged: a member is larger than it states");
        if (!file_write_all(fd, unpacking->block, size))
            return cannot_write(path, error);
        if (job_cancelled(unpacking->job))
            return error_set(error, "cancelled");
        if (unpacking->job)
            unpacking->job->done = libarchive.archive_filter_bytes(unpacking->archive, -1);
    }
}

static bool write_file(struct unpacking *unpacking, struct archive_entry *entry, const char *path,
                       struct error *error)
{
    struct statvfs disk;
    uint64_t size = libarchive.archive_entry_size(entry);
    if (!statvfs(unpacking->folder, &disk) && disk.f_blocks &&
        size > (uint64_t)disk.f_bavail * disk.f_frsize) {
        errno = ENOSPC;
        return cannot_write(path, error);
    }
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd < 0)
        return cannot_write(path, error);
    bool copied = copy_contents(unpacking, fd, path, size, error);
    /* Files are judged against the time at which the recording ended. */
    struct timespec modified = {libarchive.archive_entry_mtime(entry),
                                libarchive.archive_entry_mtime_nsec(entry)};
    futimens(fd, (struct timespec[]){modified, modified});
    if (close(fd) && copied)
        return cannot_write(path, error);
    return copied;
}

static bool link_file(const struct unpacking *unpacking, const char *original_name,
                      const char *path, struct error *error)
{
    char *original = prepare_path(unpacking, original_name, error);
    bool linked =
        original && (!link(original, path) || errno == EEXIST || cannot_write(path, error));
    free(original);
    return linked;
}

static bool unpack_member(struct unpacking *unpacking, struct archive_entry *entry,
                          struct error *error)
{
    struct unpack_budget *budget = unpacking->budget;
    uint64_t size = libarchive.archive_entry_size(entry);
    /* Headers take time to inflate too, and are in no member's size. */
    uint64_t inflated = libarchive.archive_filter_bytes(unpacking->archive, 0);
    if (size > budget->allowed - budget->used || inflated > budget->allowed)
        return error_set(error,
                         "the archive would unpack to over %" PRIu64 " MiB, the limit for "
                         "one of its size",
                         budget->allowed >> 20);
    budget->used += size;
    const char *original = libarchive.archive_entry_hardlink(entry);
    if (!original && libarchive.archive_entry_filetype(entry) != AE_IFREG)
        return true;
    char *path = prepare_path(unpacking, libarchive.archive_entry_pathname(entry) ?: "", error);
    bool made = path && (original ? link_file(unpacking, original, path, error)
                                  : write_file(unpacking, entry, path, error));
    free(path);
    return made;
}

static bool unpack_members(struct unpacking *unpacking, int fd, struct error *error)
{
    int (*const filters[])(struct archive *) = {
        [NOT_AN_ARCHIVE] = libarchive.archive_read_support_filter_none,
        [PLAIN] = libarchive.archive_read_support_filter_none,
        [ZSTD] = libarchive.archive_read_support_filter_zstd,
        [BZIP2] = libarchive.archive_read_support_filter_bzip2,
        [GZIP] = libarchive.archive_read_support_filter_gzip,
        [XZ] = libarchive.archive_read_support_filter_xz,
    };
    /* Anything short of success means that libarchive would run a program to decompress. */
    if (filters[compression_of(fd)](unpacking->archive) != ARCHIVE_OK)
        return error_set(error, "libarchive was built without this kind of compression");
    libarchive.archive_read_support_format_tar(unpacking->archive);
    if (libarchive.archive_read_open_fd(unpacking->archive, fd, BLOCK) != ARCHIVE_OK)
        return error_set(error, "it is compressed, but is no whole bundle or tar archive; if it is "
                                "a recording, decompress it first");
    for (; unpacking->budget->entries <= MOST_MEMBERS; unpacking->budget->entries++) {
        struct archive_entry *entry;
        int result = libarchive.archive_read_next_header(unpacking->archive, &entry);
        if (result == ARCHIVE_EOF)
            return true;
        if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
            return archive_failed(unpacking, error);
        if (!unpack_member(unpacking, entry, error))
            return false;
    }
    return error_set(error, "the archive has more than the limit of %d members and folders",
                     MOST_MEMBERS);
}

bool unpack_archive(const char *path, const char *folder, struct unpack_budget *budget,
                    struct job *job, struct error *error)
{
    if (!libarchive_load(error))
        return false;
    struct stat status;
    int fd = file_open_regular(path, &status);
    if (fd < 0)
        return error_set(error, "%s", strerror(errno));
    job_begin_stage(job, "Unpacking the archive", status.st_size);
    struct unpacking *unpacking = NEW(struct unpacking, 1);
    unpacking->archive = libarchive.archive_read_new();
    if (!unpacking->archive)
        out_of_memory();
    unpacking->folder = folder;
    unpacking->budget = budget;
    budget->allowed =
        budget->allowed ?: MAX((uint64_t)status.st_size * GREATEST_RATIO, ALWAYS_ALLOWED);
    unpacking->job = job;
    bool unpacked = unpack_members(unpacking, fd, error);
    libarchive.archive_read_free(unpacking->archive);
    free(unpacking);
    close(fd);
    return unpacked;
}

#else

bool unpack_archive(const char *path, const char *folder, struct unpack_budget *budget,
                    struct job *job, struct error *error)
{
    (void)path, (void)folder, (void)budget, (void)job;
    return libarchive_load(error);
}

#endif
