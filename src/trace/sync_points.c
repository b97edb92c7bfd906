#include "trace/sync_points.h"

#include "trace/clock.h"

enum {
    SCAN_SIZE = 1 << 18,
    PIECE_SIZE = 1 << 13,    /* at least; large enough to be worth a thread's while */
    MAX_WARM_UP = 1 << 20,   /* further back than this, the clock starts afresh */
    MAX_HEADER_PACKETS = 16, /* between a PSB and its TSC */
};

struct sync_point {
    uint64_t position, tsc;
    size_t buffer;
    bool after_gap;
};

struct scanner {
    const struct trace_queues *queues;
    struct trace_queue *queue;
    VEC(struct sync_point) points;
    uint8_t *bytes;
};

static bool scan_buffer(struct scanner *scanner, size_t index, struct job *job, struct error *error)
{
    const struct trace_buffer *buffer = &scanner->queue->buffers.items[index];
    for (uint64_t done = 0; buffer->size - done >= PSB_SIZE;) {
        size_t size = MIN(buffer->size - done, SCAN_SIZE), at = 0;
        bool is_last = done + size == buffer->size;
        if (job_cancelled(job))
            return error_set(error, "cancelled");
        if (!recording_read(scanner->queues->recording, buffer->locator + done, scanner->bytes,
                            size, error))
            return false;
        /* What is found near the end may be the start of more, so the next round looks again. */
        size_t trusted = is_last ? size : size - 2 * (size_t)PSB_SIZE;
        for (; (at += psb_find(scanner->bytes + at, size - at)) < trusted; at += PSB_SIZE)
            vec_push(&scanner->points, (struct sync_point){.position = buffer->position + done + at,
                                                           .buffer = index});
        done += trusted;
        job_advance(job, trusted);
    }
    return true;
}

static void read_time(const struct scanner *scanner, struct sync_point *point)
{
    struct packet_reader reader;
    packet_reader_init(&reader, scanner->queues->recording, scanner->queue, point->position);
    reader.window_size = 256;
    struct packet packet;
    for (int i = 0; i < MAX_HEADER_PACKETS && packet_read(&reader, &packet); i++) {
        if (packet.type == PACKET_TSC)
            point->tsc = tsc_near(packet.payload, reader.buffer->reference);
        if (packet.type == PACKET_TSC || packet.type == PACKET_PSBEND)
            break;
    }
    packet_reader_deinit(&reader);
}

/* A snapshot may repeat the end of the one before. Its sync points start at FIRST; the earlier
 * snapshot is cut off where the two meet, and those between them are dropped. */
static void remove_overlap(struct scanner *scanner, size_t first)
{
    struct sync_point *points = scanner->points.items;
    size_t kept = first;
    while (kept && points[first].tsc && points[kept - 1].tsc >= points[first].tsc)
        kept--;
    if (kept == first)
        return;
    struct trace_buffer *buffers = scanner->queue->buffers.items;
    struct trace_buffer *older = &buffers[points[kept].buffer],
                        *newer = &buffers[points[first].buffer];
    older->size = points[kept].position - older->position;
    trace_buffer_drop_front(newer, points[first].position - newer->position);
    uint64_t repeated = points[first].position - points[kept].position;
    newer->position = points[kept].position;
    if (points[kept].tsc == points[first].tsc)
        newer->after_gap = points[first].after_gap = points[kept].after_gap;
    size_t index = points[kept].buffer + 1;
    buffers[index] = *newer;
    scanner->queue->buffers.count = index + 1;
    for (size_t i = first; i < scanner->points.count; i++) {
        points[i].position -= repeated;
        points[i].buffer = index;
    }
    memmove(points + kept, points + first, (scanner->points.count - first) * sizeof *points);
    scanner->points.count -= first - kept;
}

static bool find_points(struct scanner *scanner, bool snapshots, struct job *job,
                        struct error *error)
{
    bool after_gap = false;
    __auto_type buffers = &scanner->queue->buffers;
    size_t count = buffers->count;
    /* Snapshots join the queue one at a time, since each may displace earlier ones. */
    if (snapshots)
        buffers->count = 0;
    for (size_t next = 0; next < count; next++) {
        size_t i = snapshots ? buffers->count++ : next;
        struct trace_buffer *buffer = &buffers->items[i];
        *buffer = buffers->items[next];
        buffer->position = i ? buffer[-1].position + buffer[-1].size : 0;
        size_t first = scanner->points.count;
        if (!scan_buffer(scanner, i, job, error))
            return false;
        after_gap |= buffer->after_gap;
        if (first == scanner->points.count)
            continue;
        scanner->points.items[first].after_gap = after_gap;
        after_gap = false;
        for (size_t point = first; point < scanner->points.count; point++)
            read_time(scanner, &scanner->points.items[point]);
        if (snapshots)
            remove_overlap(scanner, first);
    }
    return true;
}

bool cut_into_pieces(struct trace_queues *queues, uint32_t queue, const struct trace_setup *setup,
                     struct job *job, struct error *error)
{
    struct scanner scanner = {queues, &queues->list.items[queue], .bytes = xmalloc(SCAN_SIZE)};
    bool found = find_points(&scanner, setup->snapshots, job, error);
    scanner.queue->first_piece = (uint32_t)queues->pieces.count;
    vec_each (point, &scanner.points) {
        uint64_t warm_up = point->position;
        if (!point->after_gap) {
            struct trace_piece *previous = vec_last(&queues->pieces);
            if (point->position - previous->start < PIECE_SIZE)
                continue;
            previous->end = point->position;
            /* Cycle counts carry on from the packets before a sync point. */
            if (setup->has_cyc && point->position - point[-1].position <= MAX_WARM_UP)
                warm_up = point[-1].position;
        }
        vec_push(&queues->pieces, (struct trace_piece){queue, point->after_gap, point->position,
                                                       UINT64_MAX, warm_up, point->tsc});
    }
    scanner.queue->end_piece = (uint32_t)queues->pieces.count;
    vec_deinit(&scanner.points);
    free(scanner.bytes);
    return found;
}
