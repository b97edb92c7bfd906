/* Turns a compressed stream into a plain one on disk, so that it can be read in parallel and by
 * locator like any other, and may be larger than memory. */
#include "base/file.h"
#include "base/text.h"
#include "perfdata/inflate.h"
#include "perfdata/spool.h"
#include "perfdata/walk.h"

enum { WRITE_SIZE = 1 << 18 };

struct expansion {
    const char *name;
    int fd;
    uint64_t size;
    struct text pending;
};

static bool flush(struct expansion *out, struct error *error)
{
    size_t size = out->pending.length;
    text_clear(&out->pending);
    return spool_write(out->fd, out->pending.bytes, size, out->name, error);
}

static bool append(void *context, const uint8_t *bytes, size_t size, struct error *error)
{
    struct expansion *out = context;
    out->size += size;
    if (size >= WRITE_SIZE / 4)
        return flush(out, error) && spool_write(out->fd, bytes, size, out->name, error);
    text_append_bytes(&out->pending, bytes, size);
    return out->pending.length < WRITE_SIZE || flush(out, error);
}

static bool copy_plain(struct walk *walk, uint64_t size, struct expansion *out)
{
    for (uint64_t done = 0; done < size; done += RECORD_MAX_SIZE) {
        size_t piece = MIN(size - done, RECORD_MAX_SIZE);
        const uint8_t *bytes =
            window_show(&walk->window, walk->stream, walk->offset + done, piece, &walk->error);
        if (!bytes || !append(out, bytes, piece, &walk->error))
            return false;
    }
    return true;
}

void walk_expand(struct walk *walk, struct recording *recording, uint64_t limit, uint64_t *counts,
                 struct job *job)
{
    struct expansion out = {.name = walk->stream->name, .fd = file_open_scratch(&walk->error)};
    walk->stop = out.fd < 0 ? WALK_FAILED : WALK_ON;
    if (out.fd < 0)
        return;
    struct inflater inflater = {0};
    struct record record;
    uint64_t payload;
    while (!walk->stop && out.size < limit && !job_cancelled(job) && walk_peek(walk, &record) &&
           walk_payload(walk, &record, &payload)) {
        bool compressed = record_is_compressed(&record);
        counts[record.type == RECORD_COMPRESSED2] += compressed;
        if (compressed ? !inflater_feed(&inflater, recording, &record, append, &out, &walk->error)
                       : !copy_plain(walk, record.size + payload, &out))
            walk->stop = WALK_FAILED;
        else if (inflater.fault)
            walk->stop = WALK_GARBAGE;
        else
            walk->offset += record.size + payload;
        job_advance(job, record.size + payload);
    }
    walk->fault = inflater.fault;
    if (walk->stop == WALK_END && inflater.held)
        walk->stop = WALK_CUT;
    if (walk->stop != WALK_FAILED && !flush(&out, &walk->error))
        walk->stop = WALK_FAILED;
    stream_init(&recording->store->streams.items[walk->stream_index + 1], out.name, out.fd,
                out.size);
    text_deinit(&out.pending);
    inflater_deinit(&inflater);
}
