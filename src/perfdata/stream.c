#include "perfdata/stream.h"

#include "base/hash.h"
#include "base/reserve.h"
#include "base/vec.h"
#include "perfdata/format.h"
#include "perfdata/packed_copy.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SMALL_WINDOW = 2 << 20, /* lets the kernel map a huge page at once */
    LARGE_WINDOW = 8 << 20,
    LARGE_FILE = 20 * LARGE_WINDOW,
    COPY_BELOW = 256 << 10,              /* copying so little is cheaper than mapping it */
    COPY_WINDOW = 2 * PACKED_BLOCK_SIZE, /* stays in the cache */
    READ_AHEAD = 16 << 10,
    FINGERPRINT_BYTES = 4096,
    REWRITTEN_HEADER_BYTES = 104, /* a recorder fills these in when it ends */
};

/* Mapping is four times as fast as reading where stack dumps are skipped, but touching a page that
 * was cut from the file raises SIGBUS. The handler looks the address up here. */
static struct mapping {
    _Atomic(struct stream *) stream; /* NULL if the slot is free */
    _Atomic(uint8_t *) bytes;
    atomic_size_t size;
} mappings[256];

static struct sigaction outer_bus_action;

static void on_bus_error(int signal, siginfo_t *info, void *context)
{
    for (struct mapping *mapping = mappings; mapping < mappings + ARRAY_SIZE(mappings); mapping++) {
        uint8_t *bytes = mapping->bytes;
        if (info->si_code > 0 && bytes &&
            (uintptr_t)info->si_addr - (uintptr_t)bytes < mapping->size &&
            mmap(bytes, mapping->size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
                bytes) {
            mapping->stream->faulted = true;
            return;
        }
    }
    if (outer_bus_action.sa_flags & SA_SIGINFO) {
        outer_bus_action.sa_sigaction(signal, info, context);
    } else {
        sigaction(SIGBUS, &outer_bus_action, NULL);
        raise(signal);
    }
}

static void catch_bus_errors(void)
{
    struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGBUS, &action, &outer_bus_action);
}

static uint64_t take_fingerprint(const struct stream *stream)
{
    uint8_t bytes[2][FINGERPRINT_BYTES] = {0};
    if (stream->size <= REWRITTEN_HEADER_BYTES)
        return 0;
    size_t size = MIN(stream->size - REWRITTEN_HEADER_BYTES, FINGERPRINT_BYTES);
    if (pread(stream->fd, bytes[0], size, REWRITTEN_HEADER_BYTES) < 0 ||
        pread(stream->fd, bytes[1], size, (off_t)(stream->size - size)) < 0)
        return 0;
    return hash_bytes(bytes, sizeof bytes);
}

void stream_init(struct stream *stream, const char *name, int fd, uint64_t size)
{
    struct stat status = {0};
    fstat(fd, &status);
    *stream = (struct stream){.name = name, .fd = fd, .size = size, .end = size};
    stream->mtime = status.st_mtim;
    stream->fingerprint = take_fingerprint(stream);
}

void stream_init_copy(struct stream *stream, const char *name, struct packed_copy *copy)
{
    uint64_t size = packed_copy_size(copy);
    *stream = (struct stream){name, -1, packed_copy_hold(copy), .size = size, .end = size};
}

void stream_deinit(struct stream *stream)
{
    packed_copy_release(stream->copy);
    if (stream->fd >= 0)
        close(stream->fd);
}

bool stream_changed(const struct stream *stream, struct error *error)
{
    return error_set(error, "%s: the file was cut or rewritten while it was open; open it again",
                     stream->name);
}

bool stream_unchanged(const struct stream *stream, struct error *error)
{
    struct stat status;
    if (stream->fd < 0)
        return true;
    if (fstat(stream->fd, &status))
        return error_set(error, "%s: %s", stream->name, strerror(errno));
    bool touched = status.st_mtim.tv_sec != stream->mtime.tv_sec ||
                   status.st_mtim.tv_nsec != stream->mtime.tv_nsec;
    if (stream->faulted || (uint64_t)status.st_size < stream->size ||
        (touched && take_fingerprint(stream) != stream->fingerprint))
        return stream_changed(stream, error);
    return true;
}

bool stream_read(const struct stream *stream, uint64_t offset, void *bytes, size_t size,
                 struct error *error)
{
    if (stream->copy)
        return size <= stream->size - MIN(offset, stream->size)
                   ? packed_copy_read(stream->copy, offset, bytes, size, error)
                   : stream_changed(stream, error);
    for (size_t done = 0; done < size;) {
        ssize_t got = TEMP_FAILURE_RETRY(
            pread(stream->fd, (char *)bytes + done, size - done, (off_t)(offset + done)));
        if (got < 0)
            return error_set(error, "%s: cannot read at byte %ju: %s", stream->name,
                             (uintmax_t)(offset + done), strerror(errno));
        if (!got)
            return stream_changed(stream, error);
        done += (size_t)got;
    }
    return true;
}

size_t stream_read_ahead(const struct stream *stream, uint64_t offset, size_t size)
{
    uint64_t end =
        stream->copy ? roundup(offset + size, PACKED_BLOCK_SIZE) : offset + MAX(size, READ_AHEAD);
    return MIN(end, stream->size) - offset;
}

/* Unmapping empties the TLB of every CPU that runs us, so a large file gets larger windows. */
size_t window_size_for(uint64_t file_size)
{
    return file_size < LARGE_FILE || memory_limit() != SIZE_MAX ? SMALL_WINDOW : LARGE_WINDOW;
}

static bool window_map(struct window *window)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, catch_bus_errors);

    size_t size = window->end - window->begin;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, window->stream->fd, (off_t)window->begin);
    if (bytes == MAP_FAILED)
        return false;
    for (struct mapping *mapping = mappings; mapping < mappings + ARRAY_SIZE(mappings); mapping++) {
        struct stream *none = NULL;
        if (atomic_compare_exchange_strong(&mapping->stream, &none,
                                           (struct stream *)window->stream)) {
            mapping->size = size;
            mapping->bytes = window->bytes = bytes;
            window->mapping = mapping;
            return true;
        }
    }
    munmap(bytes, size);
    return false;
}

static bool window_read(struct window *window, struct error *error)
{
    size_t size = window->end - window->begin;
    if (size >= window->capacity) {
        free(window->bytes);
        window->bytes = xmalloc(window->capacity = size + size / 8 + 1);
    }
    return stream_read(window->stream, window->begin, window->bytes, size, error);
}

const uint8_t *window_show(struct window *window, const struct stream *stream, uint64_t offset,
                           size_t size, struct error *error)
{
    if (window->stream == stream && offset >= window->begin && offset + size <= window->end)
        return window->bytes + (offset - window->begin);

    if (window->mapping || !stream->copy)
        window_deinit(window);
    if (!stream_unchanged(stream, error))
        return NULL;
    window->stream = stream;
    size_t usual = stream->copy ? COPY_WINDOW : window_size_for(stream->size);
    window->begin = offset - offset % (stream->copy ? PACKED_BLOCK_SIZE : usual);
    window->end = window->begin + usual + RECORD_MAX_SIZE;
    window->end = MIN(MAX(window->end, offset + size), stream->size);
    bool may_map = !stream->copy && window->end - window->begin >= COPY_BELOW;
    if ((may_map && window_map(window)) || window_read(window, error))
        return window->bytes + (offset - window->begin);
    window_deinit(window);
    return NULL;
}

void window_deinit(struct window *window)
{
    if (window->mapping) {
        window->mapping->bytes = NULL;
        munmap(window->bytes, window->end - window->begin);
        window->mapping->stream = NULL;
    } else {
        free(window->bytes);
    }
    *window = (struct window){0};
}
