/* Turns a compressed stream into a plain one on disk, so that it can be read in parallel and by
 * locator like any other, and may be larger than memory. */
#include "base/file.h"
#include "perfdata/inflate.h"
#include "perfdata/scratch_writer.h"
#include "perfdata/walk.h"

struct expansion {
    struct scratch_writer *writer;
    uint64_t size;
};

static bool append(void *context, const uint8_t *bytes, size_t size, struct error *error)
{
    struct expansion *out = context;
    out->size += size;
    return scratch_writer_append(out->writer, bytes, size, error);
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
    int fd = file_open_scratch(&walk->error);
    walk->stop = fd < 0 ? WALK_FAILED : WALK_ON;
    if (fd < 0)
        return;
    struct expansion out = {scratch_writer_create(fd, walk->stream->name, job)};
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
    if (!scratch_writer_finish(out.writer, &walk->error))
        walk->stop = WALK_FAILED;
    stream_init(&recording->store->streams.items[walk->stream_index + 1], walk->stream->name, fd,
                out.size);
    inflater_deinit(&inflater);
}
