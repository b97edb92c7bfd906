#include "script/fields/stack_text.h"

enum { MAX_KEPT_LENGTH = 1 << 19 };

static size_t kept_length(const struct kept_stack *kept)
{
    return kept->frames.count ? vec_last(&kept->frames)->length : 0;
}

static size_t count_shared(const struct kept_stack *kept, const struct sample_stack *stack)
{
    size_t shared = 0;
    for (size_t most = MIN(kept->frames.count, stack->count); shared < most; shared++) {
        struct stack_entry old = kept->frames.items[shared].entry;
        struct stack_entry new = sample_stack_entry(stack, stack->count - 1 - shared);
        if (!same_stack_entry(old, new))
            break;
    }
    return shared;
}

static void prepend(struct kept_stack *kept, const char *lines, size_t length)
{
    size_t old = kept_length(kept);
    if (old + length > kept->capacity) {
        size_t capacity = 2 * (old + length);
        kept->lines = xreallocarray(kept->lines, capacity, 1);
        memmove(kept->lines + capacity - old, kept->lines + kept->capacity - old, old);
        kept->capacity = capacity;
    }
    memcpy(kept->lines + kept->capacity - old - length, lines, length);
}

static const struct frame_text *text_of(struct frame_texts *frames, const struct full_sample *full,
                                        const struct sample_stack *stack, size_t index,
                                        unsigned style)
{
    struct stack_entry entry = sample_stack_entry(stack, index);
    style = frame_style_for(entry, style);
    const struct frame_text *frame =
        frame_texts_find(frames, full, entry.cpumode, entry.address, style);
    if (!frame->may_be_folded || index + 1 == stack->count || !stack->entries[index + 1].is_return)
        return frame;
    struct place place = place_at(full, entry.cpumode, entry.address, entry.is_return);
    place_name_by_caller(&place, full, stack->entries[index + 1].address);
    return frame_texts_rename(frames, frame, &place, style);
}

struct object *stack_texts_append(struct stack_texts *texts, struct frame_texts *frames,
                                  const struct full_sample *full, const struct sample_stack *stack,
                                  unsigned style, struct text *out)
{
    struct kept_stack *kept = &texts->stacks[(uint32_t)full->thread.tid % KEPT_STACKS];
    bool holds = kept->user == full->thread.user && kept->kernel == full->thread.kernel &&
                 kept->style == style;
    kept->frames.count = holds ? count_shared(kept, stack) : 0;
    kept->user = full->thread.user;
    kept->kernel = full->thread.kernel;
    kept->style = style;
    struct object *outermost = kept->frames.count ? vec_last(&kept->frames)->outermost : NULL;
    size_t lasting = stack->count;
    while (kept->frames.count < stack->count && kept_length(kept) < MAX_KEPT_LENGTH) {
        size_t index = stack->count - 1 - kept->frames.count;
        struct stack_entry entry = sample_stack_entry(stack, index);
        const struct frame_text *frame = text_of(frames, full, stack, index, style);
        if (frame->is_timed)
            lasting = MIN(lasting, kept->frames.count);
        outermost = outermost ?: frame->object;
        prepend(kept, frames->text.bytes + frame->start, frame->length);
        vec_push(&kept->frames,
                 (struct kept_frame){entry, kept_length(kept) + frame->length, outermost});
    }
    size_t end = out->length + MAX_SAMPLE_TEXT;
    for (size_t i = 0; i < stack->count - kept->frames.count && out->length <= end; i++)
        frame_text_append(frames, text_of(frames, full, stack, i, style), out);
    if (kept->frames.count && out->length <= end)
        text_append_bytes(out, kept->lines + kept->capacity - kept_length(kept), kept_length(kept));
    kept->frames.count = MIN(kept->frames.count, lasting);
    return outermost;
}

void stack_texts_deinit(struct stack_texts *texts)
{
    for (size_t i = 0; i < KEPT_STACKS; i++) {
        vec_deinit(&texts->stacks[i].frames);
        free(texts->stacks[i].lines);
    }
}
