/* The frame of code that has no unwind rules, such as hand-written assembly. The instructions from
 * there to a return show where the return address and the caller's frame pointer lie. */
#pragma once

#include "symbols/cfi/unwind_rule.h"
#include "symbols/objects/object.h"

/* Whether a function has linked a frame of its own into the chain of frame pointers. */
enum frame_state { FRAME_UNTOLD, FRAME_MADE, FRAME_NOT_MADE };

struct frame_reading {
    enum frame_state state;
    bool has_rule;
    struct unwind_rule rule;
};

/* It gives up after MOST_STEPS instructions. */
void frame_from_code(struct object *object, uint64_t offset, bool is_return, unsigned most_steps,
                     struct frame_reading *reading);
