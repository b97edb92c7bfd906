/* Where a trace lies in the recording. Each CPU or thread has a queue of buffers, which is cut at
 * sync points into pieces that can be decoded apart. Also the side-band that decoding needs. */
#pragma once

#include "trace/setup.h"

/* A position counts the bytes of a queue's buffers, laid end to end. */
struct trace_buffer {
    uint64_t position, size, locator;
    uint64_t hardware_offset;
    uint64_t reference; /* a TSC of about then, for the top byte that packets lack */
    bool after_gap;
};

struct trace_piece {
    uint32_t queue;
    bool after_gap;   /* or the queue's first: no piece leads into it */
    uint64_t start;   /* the position of a sync point */
    uint64_t end;     /* the next piece's start, or where the data stops */
    uint64_t warm_up; /* where to start reading the clock; no later than `start` */
    uint64_t tsc;     /* at its start */
};

struct trace_switch {
    uint64_t time;
    int32_t pid, tid; /* what runs from then on */
};

struct trace_queue {
    int32_t cpu, tid; /* either may be -1 */
    VEC(struct trace_buffer) buffers;
    VEC(struct trace_switch) switches;
    uint32_t first_piece, end_piece;
    struct moment exit; /* just before its thread's, or after all records */
};

/* A record that matters to the decoder at its moment: a loss of trace data, or the start of a
 * thread or program with an empty stack. */
struct trace_notice {
    struct moment moment;
    int32_t pid, tid, cpu;
    bool is_loss;
};

struct trace_queues {
    const struct recording *recording;
    VEC(struct trace_queue) list;
    VEC(struct trace_piece) pieces; /* queue after queue */
    VEC(struct trace_notice) notices;
    uint64_t size, limit; /* bytes past the limit are left out */
};

/* Reads the trace once, to find its sync points. QUEUES is zero but for its limit. */
bool trace_queues_init(struct trace_queues *queues, const struct recording *recording,
                       const struct trace_setup *setup, struct job *job, struct error *error);
void trace_queues_deinit(struct trace_queues *queues);

/* The buffer that holds POSITION, or else the next one, or NULL. */
const struct trace_buffer *trace_buffer_from(const struct trace_queue *queue, uint64_t position);

static inline void trace_buffer_drop_front(struct trace_buffer *buffer, uint64_t size)
{
    buffer->position += size;
    buffer->locator += size;
    buffer->hardware_offset += size;
    buffer->size -= size;
}

/* Where a step at TSC stands among the records: after those of the same time. */
static inline struct moment trace_moment(const struct trace_setup *setup,
                                         const struct trace_queue *queue, uint64_t tsc)
{
    return setup->timeless ? queue->exit : (struct moment){trace_time(setup, tsc), UINT64_MAX};
}
