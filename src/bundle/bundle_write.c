#include "base/file.h"
#include "base/output_file.h"
#include "bundle/bundle_contents.h"
#include "bundle/libarchive.h"
#include "symbols/objects/bundle_layout.h"

#include <errno.h>
#include <unistd.h>

#ifdef HAVE_LIBARCHIVE

struct writer {
    struct archive *archive;
    const char *path;
    struct error *error;
};

static bool write_failed(const struct writer *writer)
{
    int cause = libarchive.archive_errno(writer->archive);
    return error_set(writer->error, "cannot write %s: %s", writer->path,
                     cause > 0 ? strerror(cause)
                               : libarchive.archive_error_string(writer->archive));
}

static bool write_header(const struct writer *writer, const char *name, uint64_t size,
                         struct timespec modified)
{
    struct archive_entry *entry = libarchive.archive_entry_new();
    if (!entry)
        out_of_memory();
    libarchive.archive_entry_copy_pathname(entry, name);
    libarchive.archive_entry_set_mode(entry, AE_IFREG | 0600);
    libarchive.archive_entry_set_size(entry, (la_int64_t)size);
    libarchive.archive_entry_set_mtime(entry, modified.tv_sec, modified.tv_nsec);
    /* A warning only says that the name is not text in this locale, and is stored as bytes. */
    int result = libarchive.archive_write_header(writer->archive, entry);
    libarchive.archive_entry_free(entry);
    return result >= ARCHIVE_WARN || write_failed(writer);
}

static bool write_data(const struct writer *writer, const char *bytes, size_t size)
{
    while (size) {
        la_ssize_t written = libarchive.archive_write_data(writer->archive, bytes, size);
        if (written <= 0)
            return write_failed(writer);
        bytes += written;
        size -= written;
    }
    return true;
}

static bool write_bytes(const struct writer *writer, const char *name, const void *bytes,
                        size_t size, struct timespec modified)
{
    return write_header(writer, name, size, modified) && write_data(writer, bytes, size);
}

static bool copy_file(const struct writer *writer, const struct bundle_member *member, int fd,
                      const struct stat *status)
{
    enum { BLOCK = 1 << 17 };
    char *block = xmalloc(BLOCK);
    bool copied = write_header(writer, member->name, status->st_size, status->st_mtim);
    for (uint64_t left = status->st_size; copied && left;) {
        ssize_t got = TEMP_FAILURE_RETRY(read(fd, block, MIN(left, BLOCK)));
        copied = got > 0 ? write_data(writer, block, got)
                         : error_set(writer->error, "%s: %s", member->path,
                                     got ? strerror(errno) : "it shrank while it was read");
        left -= got;
    }
    free(block);
    return copied;
}

/* /proc/kallsyms claims to be empty. */
static bool copy_unsized_file(const struct writer *writer, const struct bundle_member *member,
                              const struct stat *status)
{
    size_t size;
    char *bytes = file_read_whole(member->path, 1 << 30, &size, writer->error);
    bool copied = bytes && write_bytes(writer, member->name, bytes, size, status->st_mtim);
    free(bytes);
    return copied;
}

static bool write_member(const struct writer *writer, const struct bundle_member *member)
{
    struct stat status = {0};
    if (member->bytes) {
        stat(member->path, &status);
        return write_bytes(writer, member->name, member->bytes, member->size, status.st_mtim);
    }
    int fd = file_open_regular(member->path, &status);
    if (fd < 0)
        return error_set(writer->error, "%s: %s", member->path, strerror(errno));
    bool written = status.st_size ? copy_file(writer, member, fd, &status)
                                  : copy_unsized_file(writer, member, &status);
    close(fd);
    return written;
}

static bool write_archive(const struct writer *writer, const struct bundle_contents *contents,
                          int fd)
{
    libarchive.archive_write_set_format_pax(writer->archive);
    libarchive.archive_write_set_bytes_in_last_block(writer->archive, 1);
    if (libarchive.archive_write_add_filter_zstd(writer->archive) != ARCHIVE_OK)
        return error_set(writer->error, "libarchive was built without zstd");
    if (libarchive.archive_write_open_fd(writer->archive, fd) != ARCHIVE_OK)
        return write_failed(writer);
    char manifest[32];
    snprintf(manifest, sizeof manifest, "format %d\n", BUNDLE_FORMAT);
    if (!write_bytes(writer, BUNDLE_MANIFEST, manifest, strlen(manifest),
                     (struct timespec){time(NULL), 0}))
        return false;
    vec_each (member, &contents->members)
        if (!write_member(writer, member))
            return false;
    return libarchive.archive_write_close(writer->archive) == ARCHIVE_OK || write_failed(writer);
}

bool bundle_write(const struct bundle_contents *contents, const char *path, struct error *error)
{
    struct output_file file;
    if (!libarchive_load(error) || !output_file_init(&file, path, OUTPUT_REPLACE, error))
        return false;
    /* Like the recording, it may hold stack contents and kernel addresses. */
    if (!file.in_place)
        fchmod(fileno(file.stream), 0600);
    struct writer writer = {libarchive.archive_write_new(), path, error};
    if (!writer.archive)
        out_of_memory();
    bool written = write_archive(&writer, contents, fileno(file.stream));
    libarchive.archive_write_free(writer.archive);
    written = written && output_file_commit(&file, error);
    output_file_deinit(&file);
    return written;
}

#else

bool bundle_write(const struct bundle_contents *contents, const char *path, struct error *error)
{
    (void)contents, (void)path;
    return libarchive_load(error);
}

#endif
