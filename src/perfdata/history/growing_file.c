#include "perfdata/history/growing_file.h"

#include "base/file.h"
#include "perfdata/history/local_recorder.h"
#include "perfdata/history/segment.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

enum {
    WORD = sizeof(uint64_t),
    /* Where the file's header has these. */
    ATTR_SIZE_AT = 16,
    ATTRS_AT = 24,
    DATA_AT = 40,
    DATA_SIZE_AT = 48,
    QUIET_SECONDS = 10,
};

/* The kernel refuses a lease on a file that is open for writing. It grants one only to the owner,
 * and not on every file system, which leaves the time of the last write. */
static bool has_writer(int fd, bool is_unfinished)
{
    fcntl(fd, F_SETSIG, SIGURG); /* harmless, should a writer come while we hold it */
    if (!fcntl(fd, F_SETLEASE, F_RDLCK)) {
        fcntl(fd, F_SETLEASE, F_UNLCK);
        return false;
    }
    struct stat status;
    return errno == EAGAIN ||
           (is_unfinished && !fstat(fd, &status) && time(NULL) - status.st_mtime < QUIET_SECONDS);
}

/* 0 if it cannot be read. */
static uint64_t word_at(int fd, uint64_t offset, bool swapped)
{
    uint8_t word[WORD];
    return pread(fd, word, WORD, (off_t)offset) == WORD ? load_u64(word, swapped) : 0;
}

/* The ids of many threads may not fit a record, and such a file cannot be followed. */
static bool append_attrs(int fd, const struct recording *header, struct text *out)
{
    bool swapped = header->swapped;
    uint64_t stride = word_at(fd, ATTR_SIZE_AT, swapped);
    uint64_t attrs = word_at(fd, ATTRS_AT, swapped);
    uint32_t type = swapped ? __builtin_bswap32(RECORD_ATTR) : RECORD_ATTR;
    vec_each (each, &header->events) {
        const struct event *event = *each;
        size_t attr_size = event->attr.size ?: SMALLEST_ATTR;
        size_t size = RECORD_HEADER_SIZE + attr_size + event->id_count * WORD;
        if (size >= RECORD_MAX_SIZE || attr_size > stride)
            return false;
        char *record = text_extend(out, RECORD_HEADER_SIZE + attr_size);
        memcpy(memset(record, 0, RECORD_HEADER_SIZE), &type, sizeof type);
        store_record_size(record, size, swapped);
        if (pread(fd, record + RECORD_HEADER_SIZE, attr_size,
                  (off_t)(attrs + event->index * stride)) != (ssize_t)attr_size)
            return false;
        for (size_t i = 0; i < event->id_count; i++)
            append_u64(out, event->ids[i], swapped);
    }
    return true;
}

static bool is_hardware_trace(const struct recording *header)
{
    vec_each (event, &header->events)
        if ((*event)->attr.aux_watermark || (*event)->attr.aux_sample_size)
            return true;
    return false;
}

static bool read_start(struct growing_file *file, const char *path, bool force, struct text *start)
{
    struct recording format = {.name = path};
    struct error ignored;
    uint8_t bytes[PIPE_HEADER_SIZE];
    if (pread(file->fd, bytes, sizeof bytes, 0) != sizeof bytes ||
        !header_identify(&format, bytes, sizeof bytes, &ignored))
        return false;
    file->is_pipe = format.is_pipe;
    if ((!file->is_pipe && word_at(file->fd, DATA_SIZE_AT, false)) ||
        !has_writer(file->fd, !file->is_pipe))
        return false;
    struct recording_options options = {force, .header_only = true, .byte_limit = 1 << 20};
    struct recording *header = recording_open(path, &options, NULL, &ignored);
    bool follows = header && !header->is_directory && !is_hardware_trace(header) &&
                   (file->is_pipe || header->store->unfinished);
    if (follows && !file->is_pipe) {
        text_append_bytes(start, bytes, MAGIC_SIZE);
        append_u64(start, PIPE_HEADER_SIZE, header->swapped);
        file->offset = header->data_offset;
        follows = append_attrs(file->fd, header, start);
        local_recorder_describe(file->fd, header, start);
    }
    recording_close(header);
    return follows;
}

bool growing_file_init(struct growing_file *file, const char *path, bool force, struct text *start)
{
    struct stat status;
    *file = (struct growing_file){file_open_regular(path, &status)};
    if (file->fd < 0)
        return false;
    if (read_start(file, path, force, start))
        return true;
    close(file->fd);
    file->fd = -1;
    return false;
}

/* Where the records end, once the header says so. */
static uint64_t end_of_records(const struct growing_file *file)
{
    char magic;
    bool swapped = pread(file->fd, &magic, 1, 0) == 1 && (magic == '2') != HOST_BIG_ENDIAN;
    uint64_t size = file->is_pipe ? 0 : word_at(file->fd, DATA_SIZE_AT, swapped);
    return size ? word_at(file->fd, DATA_AT, swapped) + size : UINT64_MAX;
}

ssize_t growing_file_read(struct growing_file *file, void *bytes, size_t size)
{
    bool may_grow = has_writer(file->fd, true);
    ssize_t got = pread(file->fd, bytes, size, (off_t)file->offset);
    if (got < 0)
        return got;
    uint64_t end = end_of_records(file);
    uint64_t left = end - MIN(end, file->offset);
    file->is_finished = !may_grow && (end != UINT64_MAX || file->is_pipe);
    got = (ssize_t)MIN((uint64_t)got, left);
    file->offset += (uint64_t)got;
    errno = EAGAIN;
    return got || !may_grow ? got : -1;
}

bool growing_file_is_at(const struct growing_file *file, const char *path)
{
    struct stat ours;
    struct stat named;
    return !fstat(file->fd, &ours) && !stat(path, &named) && file_is_same(&ours, &named);
}
