#include "import/import_file.h"

#include "base/file.h"
#include "perfdata/spool.h"
#include "perfdata/store.h"
#include "symbols/elf/decompress.h"

#include <fcntl.h>
#include <unistd.h>

/* A block of zstd, which unpacks only as a whole, may take 128 KiB. */
enum { HEAD_SIZE = 256 << 10 };

static bool take_from_pipe(struct import_file *file, uint64_t size, struct job *job,
                           struct error *error)
{
    stream_deinit(&file->stream);
    file->stream = (struct stream){.fd = -1};
    return spool_open_any(&file->stream, file->path, file->name, size, job, error);
}

static bool open_stream(struct import_file *file, struct job *job, struct error *error)
{
    bool is_stdin = !strcmp(file->path, "-");
    struct stat status;
    if (is_stdin ? fstat(STDIN_FILENO, &status) || isatty(STDIN_FILENO) : stat(file->path, &status))
        return false;
    file->is_pipe = is_stdin ? !S_ISREG(status.st_mode) : S_ISFIFO(status.st_mode);
    if (file->is_pipe)
        return take_from_pipe(file, MAGIC_SIZE, job, error);
    int fd =
        is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : file_open_regular(file->path, &status);
    if (fd < 0)
        return false;
    file_note_input(&status);
    file->is_strangers = !is_stdin && status.st_uid && status.st_uid != geteuid();
    stream_init(&file->stream, file->name, fd, (uint64_t)status.st_size);
    return true;
}

static bool read_start(const struct import_file *file, size_t size, struct text *out,
                       struct error *error)
{
    size = MIN(size, file->stream.size);
    text_clear(out);
    return stream_read(&file->stream, 0, text_extend(out, size), size, error);
}

static enum decompression unpack(struct text *bytes, size_t limit)
{
    if (!is_compressed(bytes->bytes, bytes->length))
        return DECOMPRESSED;
    struct text packed = *bytes;
    *bytes = (struct text){0};
    enum decompression outcome = decompress_up_to(packed.bytes, packed.length, limit, bytes);
    text_deinit(&packed);
    return outcome;
}

void import_file_init(struct import_file *file, const char *path, struct text *head,
                      struct job *job)
{
    *file =
        (struct import_file){path, strcmp(path, "-") ? path : "standard input", .stream.fd = -1};
    /* Opening it as a recording will meet the same trouble, and tell of it. */
    struct error error;
    if (open_stream(file, job, &error) && read_start(file, MAGIC_SIZE, head, &error) &&
        !header_has_magic(head->bytes, head->length) &&
        (!file->is_pipe || take_from_pipe(file, HEAD_SIZE, job, &error)) &&
        read_start(file, HEAD_SIZE, head, &error))
        unpack(head, HEAD_SIZE);
    else
        text_clear(head);
}

void import_file_deinit(struct import_file *file)
{
    stream_deinit(&file->stream);
}

bool import_file_read(struct import_file *file, size_t limit, struct text *out, struct job *job,
                      struct error *error)
{
    if (file->is_pipe && !take_from_pipe(file, limit + 1, job, error))
        return false;
    job_begin_stage(job, "Reading the file", 0);
    if (file->stream.size > limit)
        return error_set(error, "%s: larger than the limit of %zu MiB", file->name, limit >> 20);
    if (!read_start(file, limit, out, error))
        return false;
    limit = MIN(limit, decompression_allowance(out->length));
    enum decompression outcome = unpack(out, limit);
    if (outcome == DECOMPRESSION_TOO_LARGE)
        return error_set(error, "%s: unpacks to more than the limit of %zu MiB", file->name,
                         limit >> 20);
    return outcome == DECOMPRESSED ||
           error_set(error,
                     "%s: its compressed data is damaged or cut off, after unpacking %zu bytes; "
                     "copy it again",
                     file->name, out->length);
}
