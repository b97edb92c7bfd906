/* The hidden callers between two frames, as addresses of the process. Each pair of a return address
 * and a function is decided once for all processes with the same files. One thread uses these.
 * Zeroed is empty. */
#pragma once

#include "model/machine/stack_sites.h"
#include "symbols/unwind/hidden_callers.h"

struct inferred_frames {
    const struct stack_entry *entries; /* innermost first; valid until the next question */
    uint8_t count;
    uint8_t gap; /* enum caller_gap */
};

struct frame_inferrer {
    /* In terms of files. */
    struct intern_table questions;
    VEC(struct caller_answer) answers;
    VEC(struct hidden_caller) callers;
    struct link_memo links;
    /* In terms of addresses. */
    struct frame_decision *decisions;
    void *block;
    struct stack_entry entries[MAX_HIDDEN_CALLERS];

    /* The files of the address space that was last asked about. */
    const struct thread_state *thread;
    const struct space *listed;
    bool has_listed, was_asked;
    uint64_t files_hash, regions_hash;
    size_t regions_seen;
    VEC(struct object *) files;
    VEC(const struct region *) regions;
};

/* The answer holds while the thread's lineage and files do.
 * SKIPS_CALL: BELOW has made no frame, and the stack is a chain of frame pointers. */
struct inferred_frames infer_frames(struct frame_inferrer *inferrer, struct stack_sites *sites,
                                    const struct thread_state *thread,
                                    const struct placed_site *caller,
                                    const struct placed_site *below, bool skips_call);
void frame_inferrer_deinit(struct frame_inferrer *inferrer);
