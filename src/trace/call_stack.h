/* A thread's calls that have not returned, as its branches show them. Zeroed is empty. */
#pragma once

#include "base/intern.h"
#include "trace/step.h"

struct call_frame {
    uint64_t return_address;
    uint64_t to, time;
    uint64_t position; /* of the call among its thread's steps, for the call index */
    uint32_t record;   /* likewise; NO_ID unless the index has one for it */
    bool ended_trace;  /* the callee is not traced, so its return will not be seen */
};

typedef struct {
    struct call_frame *items; /* a vector */
    size_t count, capacity;
    uint64_t interrupted_at; /* where tracing will resume, which is then no return; or 0 */
} call_stack;

/* The flags of the branches that matter to a stack. */
enum { CALL_STACK_FLAGS = IP_FLAG_CALL | IP_FLAG_RETURN | IP_FLAG_TRACE_BEGIN | IP_FLAG_ASYNC };

/* How many frames are left once the branch is taken; they are not removed. */
size_t call_stack_depth_after(call_stack *stack, const struct step *branch);

/* Whether the branch opens a frame. A call to the next instruction only reads the address. */
static inline bool step_is_call(const struct step *branch)
{
    return branch->flags & IP_FLAG_CALL && branch->to &&
           branch->to != branch->from + step_last_length(branch);
}

static inline struct call_frame call_frame_of(const struct step *call, uint64_t time,
                                              uint64_t position)
{
    return (struct call_frame){call->from + step_last_length(call), call->to, time, position, NO_ID,
                               call->flags & IP_FLAG_TRACE_END};
}

/* Writes IP and up to DEPTH - 1 return addresses as a sample's callchain; OUT has room for DEPTH
 * + 1 entries. Returns their number. */
uint32_t call_stack_chain(const call_stack *stack, uint64_t ip, unsigned depth, uint64_t *out);
