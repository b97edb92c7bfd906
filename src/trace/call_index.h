/* Finds any call of a trace without keeping them all. A thread's steps are cut into slices, each
 * within one piece. The index holds where the slices lie, and the few calls that outlast the slice
 * that they began in. All other calls come from decoding a slice again (call_reader.h). */
#pragma once

#include "trace/merge.h"
#include "trace/threads.h"

/* A position orders a thread's steps: the slice's number above, the step's within it below. */
enum { SLICE_STEP_BITS = 16 };
#define NO_POSITION UINT64_MAX

struct long_call {
    struct call_frame frame;
    uint32_t parent; /* or NO_ID */
    uint32_t depth;
    uint64_t end_position, end_time;
    bool returned, has_children;
};

struct trace_slice {
    uint32_t piece, step_count;
    uint64_t first_step;
    uint64_t time, first_branch_time;
    uint64_t interrupted_at; /* as in the stack at its start */
    uint32_t open_call;      /* the innermost one at its start, or NO_ID */
    bool has_rows;           /* a call, a pause or an error */
    bool has_branches;
};

struct indexed_thread {
    int32_t pid, tid;
    VEC(struct trace_slice) slices;
    VEC(struct long_call) long_calls; /* by position */
    uint64_t call_count, last_time, last_position;
    struct moment last_moment;
    uint64_t last_row; /* its position */
    bool has_rows;
    bool must_cut; /* the next step starts a slice */
};

struct call_index {
    const struct trace_context *context;
    VEC(struct indexed_thread) threads; /* in order of appearance */
    size_t long_call_count;             /* of all threads */
};

/* Takes a step before its thread's stack does, and returns its position. */
uint64_t call_index_add(struct call_index *index, struct traced_thread *thread,
                        const struct merged_step *now);
/* The latest step ended the thread's calls from DEPTH on. */
void call_index_close(struct call_index *index, struct traced_thread *thread, size_t depth);
/* All the thread's calls end without having returned, and no step says so. */
void call_index_abandon(struct call_index *index, struct traced_thread *thread);
void call_index_deinit(struct call_index *index);

/* Whether the step makes a row of the call trace. */
static inline bool step_makes_row(const struct step *step)
{
    return step->kind == STEP_ERROR ||
           (step->kind == STEP_BRANCH && (step_is_call(step) || !step->to));
}
