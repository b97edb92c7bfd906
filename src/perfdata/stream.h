/* A stream is one file of a recording, or a packed copy that stands for one. A window shows a few
 * megabytes of it at a time, so that resident memory does not grow with the file. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

struct stream {
    const char *name; /* for messages */
    int fd;           /* -1 if it is unused, or a copy */
    struct packed_copy *copy;
    uint64_t size;
    uint64_t begin, end; /* of its records; the header may put END beyond SIZE */

    struct timespec mtime;
    uint64_t fingerprint;
    atomic_bool faulted; /* a mapped page could not be read */
};

/* Takes over FD, of which SIZE bytes count. */
void stream_init(struct stream *stream, const char *name, int fd, uint64_t size);
/* Holds COPY, of which the bytes count that it has now. */
void stream_init_copy(struct stream *stream, const char *name, struct packed_copy *copy);
void stream_deinit(struct stream *stream);
bool stream_read(const struct stream *stream, uint64_t offset, void *bytes, size_t size,
                 struct error *error);
/* How much to read at OFFSET, where SIZE bytes are wanted and those after them may soon be. */
size_t stream_read_ahead(const struct stream *stream, uint64_t offset, size_t size);
/* A file may grow, as it does while it is recorded; any other change is an error. */
bool stream_unchanged(const struct stream *stream, struct error *error);
/* Sets the message for a stream that no longer holds what it did. Returns false. */
bool stream_changed(const struct stream *stream, struct error *error);

/* Zeroed is empty. Bytes that vanish from the file while they are shown read as zero. */
struct window {
    const struct stream *stream;
    uint64_t begin, end;
    uint8_t *bytes;
    struct mapping *mapping; /* NULL if BYTES is a buffer */
    size_t capacity;         /* of that buffer */
};

/* How much of a file is mapped at a time: a power of two. */
size_t window_size_for(uint64_t file_size);
/* The address of OFFSET, with at least SIZE bytes after it, which the stream must have. */
const uint8_t *window_show(struct window *window, const struct stream *stream, uint64_t offset,
                           size_t size, struct error *error);
void window_deinit(struct window *window);
