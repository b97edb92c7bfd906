/* What is known of the frame being unwound: the registers recovered so far, and the stack dump. */
#pragma once

#include "base/cursor.h"
#include "symbols/cfi/unwind_rule.h"
#include "symbols/unwind/unwind.h"

struct unwind_frame {
    const struct arch *arch;
    const uint8_t *stack;
    uint64_t stack_start, stack_size;
    bool swapped, stack_filled;

    uint64_t pc;
    bool is_return;
    uint64_t known; /* a bit for each register */
    uint64_t registers[UNWIND_REGISTERS];
    uint64_t record_led_to; /* the return address in the last frame record followed */
    bool came_by_record;    /* `pc` is that one */
    bool saw_end_of_dump;   /* something that we needed lay beyond it */
};

/* How a step to the caller went. */
enum unwind_step {
    STEP_TAKEN,
    STEP_OUTERMOST,
    STEP_FAILED,
    STEP_TOO_HARD, /* the frame is as it was: libunwind may try */
};

/* False without the sample's program counter and stack pointer. */
bool unwind_frame_init(struct unwind_frame *frame, const struct unwind_sample *sample);

/* A return address without its Thumb bit or signature. */
uint64_t unwind_code_address(const struct unwind_sample *sample, const struct arch *arch,
                             uint64_t value);

static inline bool unwind_frame_knows(const struct unwind_frame *frame, unsigned number)
{
    return frame->known >> number & 1;
}

static inline void unwind_frame_set(struct unwind_frame *frame, unsigned number, uint64_t value)
{
    frame->registers[number] = value;
    frame->known |= 1ULL << number;
}

/* Reads a word of the dump. */
static inline bool unwind_frame_read(struct unwind_frame *frame, uint64_t address, uint64_t *value)
{
    /* A stack is seldom larger, so a farther address is garbage and no sign of a cut. */
    enum { USUAL_STACK_LIMIT = 8 << 20 };
    uint64_t position = address - frame->stack_start;
    unsigned size = frame->arch->word_size;
    if (__builtin_expect(position >= frame->stack_size || frame->stack_size - position < size, 0)) {
        frame->saw_end_of_dump |= frame->stack_filled && position < USUAL_STACK_LIMIT;
        return false;
    }
    struct cursor cursor = {.at = frame->stack + position,
                            .end = frame->stack + position + size,
                            .swapped = frame->swapped};
    *value = size == 8 ? cursor_u64(&cursor) : cursor_u32(&cursor);
    return true;
}

/* Recovers every register that RULE speaks of. */
enum unwind_step unwind_frame_apply(struct unwind_frame *frame, const struct unwind_rule *rule);
/* Follows the frame pointer, where there is no rule. */
enum unwind_step unwind_frame_follow_pointer(struct unwind_frame *frame);
