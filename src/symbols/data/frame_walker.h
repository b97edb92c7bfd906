/* Walks outwards through a sample's frames, with the registers that each still has, and reads the
 * memory that is known: the stack dump and the binaries' constants. One walker serves one thread,
 * and remembers each place that it has met. */
#pragma once

#include "symbols/data/frame_site.h"
#include "symbols/unwind/unwind_frame.h"

struct frame_walker;

struct live_frame {
    struct frame_walker *walker;
    const struct unwind_sample *sample;
    const struct frame_site *site; /* NULL in generated code without rules */
    struct unwind_frame state;
    /* Registers that a call may overwrite, with their values as sampled. A compiler that knows its
     * callees keeps variables in them across a call. */
    uint64_t spared;
};

enum walk_outcome { WALK_ON, WALK_ENDED, WALK_CUT };

struct frame_walker *frame_walker_create(void);
/* Takes NULL. */
void frame_walker_destroy(struct frame_walker *walker);

/* The innermost user frame. IN_KERNEL: the thread may be within a system call, whose result is yet
 * to come. */
enum walk_outcome live_frame_first(struct live_frame *frame, struct frame_walker *walker,
                                   const struct unwind_sample *sample, bool in_kernel);
enum walk_outcome live_frame_step(struct live_frame *frame);

bool live_frame_cfa(const struct live_frame *frame, uint64_t *cfa);
/* What the loader added to the addresses of the frame's file. */
static inline uint64_t live_frame_bias(const struct live_frame *frame)
{
    return frame->state.pc - frame->site->is_return - frame->site->address;
}

/* Copies up to SIZE bytes, and returns how many are known. */
size_t live_frame_read(const struct live_frame *frame, uint64_t address, void *buffer, size_t size);
