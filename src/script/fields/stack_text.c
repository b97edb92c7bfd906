#include "script/fields/stack_text.h"

#include "base/cache_lines.h"

enum { MAX_KEPT_LENGTH = 1 << 19, RECENT_BITS = 16 };

/* Of a mapped address whose text depends on neither the time nor its caller. */
struct recent_text {
    uint64_t address;
    uint32_t lineage, style;
    uint32_t start, length : 31, is_named : 1;
    struct object *object;
};

static size_t kept_length(const struct kept_stack *kept)
{
    return kept->frames.count ? vec_last(&kept->frames)->length : 0;
}

static size_t count_shared(const struct kept_stack *kept, const struct sample_stack *stack)
{
    size_t shared = 0;
    for (size_t most = MIN(kept->frames.count, stack->count);
         shared < most && same_stack_entry(&kept->frames.items[shared].entry,
                                           &stack->entries[stack->count - 1 - shared]);)
        shared++;
    return shared;
}

/* OLD is the length of the lines so far. */
static void prepend(struct kept_stack *kept, size_t old, const char *lines, size_t length)
{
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

static struct recent_text *recent_slot(const struct stack_texts *texts, uint64_t address)
{
    return &texts->recent[address * 0x9e3779b97f4a7c15ULL >> (64 - RECENT_BITS)];
}

static void renew_recent(struct stack_texts *texts, const struct frame_texts *frames)
{
    if (texts->recent && texts->generation == frames->generation)
        return;
    free(texts->block);
    texts->recent = cache_lines_allocate(sizeof *texts->recent << RECENT_BITS, &texts->block);
    texts->generation = frames->generation;
}

void stack_texts_prefetch(const struct stack_texts *texts, const struct sample *sample)
{
    enum { INNERMOST = 5 };
    for (size_t i = 1; texts->recent && i < MIN(sample->callchain_count, INNERMOST); i++)
        prefetch(recent_slot(texts, sample->callchain[i]));
}

/* Lets the cache misses of the first COUNT frames overlap. */
static void prefetch_texts(struct stack_texts *texts, const struct frame_texts *frames,
                           const struct sample_stack *stack, size_t count)
{
    renew_recent(texts, frames);
    for (size_t i = count; i--;)
        prefetch(recent_slot(texts, stack->entries[i].address));
    for (size_t i = count; i--;) {
        const struct recent_text *recent = recent_slot(texts, stack->entries[i].address);
        for (size_t at = 0; at < recent->length && at < 2 * CACHE_LINE; at += CACHE_LINE)
            prefetch(frames->text.bytes + recent->start + at);
    }
}

static inline uint32_t lineage_for(const struct full_sample *full, struct stack_entry entry)
{
    return (entry.cpumode == CPUMODE_USER ? full->thread.user_stamp : full->thread.kernel_stamp)
        .lineage;
}

static inline uint32_t style_for(struct stack_entry entry, unsigned style)
{
    return frame_style_for(entry, style) | (unsigned)entry.cpumode << FIND_MODE_SHIFT;
}

static inline bool is_for(const struct recent_text *recent, const struct full_sample *full,
                          struct stack_entry entry, unsigned style)
{
    return recent->address == entry.address && recent->lineage == lineage_for(full, entry) &&
           recent->object && recent->style == style_for(entry, style);
}

static inline struct recent_text find_text(struct stack_texts *texts, struct frame_texts *frames,
                                           const struct full_sample *full,
                                           const struct sample_stack *stack, size_t index,
                                           unsigned style, bool *is_timed)
{
    struct stack_entry entry = sample_stack_entry(stack, index);
    const struct recent_text *recent = recent_slot(texts, stack->entries[index].address);
    if (is_for(recent, full, entry, style))
        return *recent;
    const struct frame_text *frame = text_of(frames, full, stack, index, style);
    renew_recent(texts, frames);
    struct recent_text text = {entry.address,
                               lineage_for(full, entry),
                               style_for(entry, style),
                               frame->start,
                               frame->length,
                               frame->is_named,
                               frame->object};
    *is_timed = frame->is_timed;
    if (!frame->is_timed && !frame->may_be_folded)
        *recent_slot(texts, stack->entries[index].address) = text;
    return text;
}

struct object *stack_texts_append(struct stack_texts *texts, struct frame_texts *frames,
                                  const struct full_sample *full, const struct sample_stack *stack,
                                  unsigned style, struct text *out)
{
    struct kept_stack *kept = &texts->stacks[(uint32_t)full->thread.tid % KEPT_STACKS];
    bool holds = kept->user == full->thread.user && kept->kernel == full->thread.kernel &&
                 kept->style == style && kept->is_unwound == stack->is_unwound;
    kept->frames.count = holds ? count_shared(kept, stack) : 0;
    kept->user = full->thread.user;
    kept->kernel = full->thread.kernel;
    kept->style = style;
    kept->is_unwound = stack->is_unwound;
    struct object *outermost = kept->frames.count ? vec_last(&kept->frames)->outermost : NULL;
    size_t lasting = stack->count;
    prefetch_texts(texts, frames, stack, stack->count - kept->frames.count);
    vec_reserve(&kept->frames, stack->count - kept->frames.count);
    for (size_t length = kept_length(kept);
         kept->frames.count < stack->count && length < MAX_KEPT_LENGTH;) {
        size_t index = stack->count - 1 - kept->frames.count;
        bool is_timed = false;
        struct recent_text frame = find_text(texts, frames, full, stack, index, style, &is_timed);
        if (is_timed)
            lasting = MIN(lasting, kept->frames.count);
        outermost = outermost ?: frame.object;
        prepend(kept, length, frames->text.bytes + frame.start, frame.length);
        length += frame.length;
        struct kept_frame *added = &kept->frames.items[kept->frames.count++];
        added->entry = stack->entries[index];
        added->length = length;
        added->outermost = outermost;
    }
    size_t end = out->length + MAX_SAMPLE_TEXT;
    for (size_t i = 0; i < stack->count - kept->frames.count && out->length <= end; i++)
        frame_text_append(frames, text_of(frames, full, stack, i, style), out);
    if (kept->frames.count && out->length <= end)
        text_append_bytes(out, kept->lines + kept->capacity - kept_length(kept), kept_length(kept));
    kept->frames.count = MIN(kept->frames.count, lasting);
    return outermost;
}

const struct frame_text *stack_texts_sampled(struct stack_texts *texts, struct frame_texts *frames,
                                             const struct full_sample *full, unsigned style)
{
    struct stack_entry entry = {full->sample->ip, full->sample->cpumode};
    const struct recent_text *recent = texts->recent ? recent_slot(texts, entry.address) : NULL;
    if (!recent || !is_for(recent, full, entry, style))
        return frame_texts_find(frames, full, entry.cpumode, entry.address, style);
    texts->sampled.object = recent->object;
    texts->sampled.is_named = recent->is_named;
    return &texts->sampled;
}

void stack_texts_deinit(struct stack_texts *texts)
{
    free(texts->block);
    for (size_t i = 0; i < KEPT_STACKS; i++) {
        vec_deinit(&texts->stacks[i].frames);
        free(texts->stacks[i].lines);
    }
}
