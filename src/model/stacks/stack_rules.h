/* --fold-recursion and --max-stack, for a whole shape and for a single stack alike. */
#pragma once

#include "model/profile/profile.h"

static inline bool counts_toward_max_stack(const struct profile *profile, frame_id frame)
{
    return !profile_frame(profile, frame)->inline_depth;
}

struct fold_level {
    uint32_t function; /* an id in `functions` */
    uint32_t value;    /* the caller's own */
};

/* A stack that is given from the outermost frame in, and holds each function once: a function that
 * is already there takes the stack back to that place. Zeroed is empty. */
struct fold {
    VEC(struct fold_level) levels; /* those from `depth` on are kept for undoing */
    uint32_t depth;
    struct intern_table functions;
    VEC(uint32_t) last_level; /* by function */
};

struct fold_undo {
    uint32_t depth, last_level;
    struct fold_level replaced;
};

/* Afterwards the function's level is the top one. */
struct fold_undo fold_push(struct fold *fold, function_id function);
/* Takes the latest push back, so that one fold can walk a tree. */
void fold_pop(struct fold *fold, struct fold_undo undo);
void fold_deinit(struct fold *fold);

static inline struct fold_level *fold_top(const struct fold *fold)
{
    return &fold->levels.items[fold->depth - 1];
}
