/* Hands out each queue's steps in order, while other threads decode the pieces that will be needed
 * next. Only a few pieces are held at a time. */
#pragma once

#include "trace/flow.h"

/* A place in a queue's steps. */
struct step_cursor {
    const struct step *at, *end;
    uint32_t piece;
    uint64_t index; /* of `at` in its piece */
    struct open_piece *open;
};

struct piece_pool *piece_pool_create(const struct trace_context *context, struct job *job);
/* Cursors must have been finished or closed. */
void piece_pool_destroy(struct piece_pool *pool);

/* For a cursor with no steps left, or a new one that is zero but for `piece`: gets more, up to
 * END_PIECE. False when there are none, or the job is cancelled. */
bool step_cursor_refill(struct step_cursor *cursor, struct piece_pool *pool, uint32_t end_piece);
void step_cursor_close(struct step_cursor *cursor, struct piece_pool *pool);
