/* The lines of a stack. A thread's next stack mostly has the same outer frames as its last one, so
 * their lines are kept, and copied in one piece. Zeroed is empty. */
#pragma once

#include "script/fields/frame_text.h"
#include "script/fields/sample_stack.h"

enum { KEPT_STACKS = 64, MAX_SAMPLE_TEXT = 16 << 20 };

struct kept_frame {
    struct stack_entry entry;
    size_t length;            /* of its lines and those of all its callers */
    struct object *outermost; /* the last object among the same frames, or NULL */
};

struct stack_texts {
    struct kept_stack {
        const struct space *user, *kernel;
        unsigned style;
        bool is_unwound;
        VEC(struct kept_frame) frames; /* the outermost first */
        char *lines;                   /* at the end of CAPACITY bytes */
        size_t capacity;
    } stacks[KEPT_STACKS];
    struct recent_text *recent; /* by address: one probe finds what frame_texts needs three for */
    void *block;
    uint32_t generation; /* of the frame_texts that they lie in */
    struct frame_text sampled;
};

/* Readies the cache for the innermost frames while the stack is read. */
void stack_texts_prefetch(const struct stack_texts *texts, const struct sample *sample);
/* Leaves out the outer frames that pass MAX_SAMPLE_TEXT. Returns the object of the outermost frame
 * that has one, or NULL. */
struct object *stack_texts_append(struct stack_texts *texts, struct frame_texts *frames,
                                  const struct full_sample *full, const struct sample_stack *stack,
                                  unsigned style, struct text *out);
/* Of the sampled address's text, `object` and `is_named`. Quick after its stack was appended. */
const struct frame_text *stack_texts_sampled(struct stack_texts *texts, struct frame_texts *frames,
                                             const struct full_sample *full, unsigned style);
void stack_texts_deinit(struct stack_texts *texts);
