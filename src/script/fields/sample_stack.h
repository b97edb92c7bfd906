/* A sample's stack as perf hands it to its output and to scripts. */
#pragma once

#include "model/machine/stack_reader.h"
#include "script/fields/format.h"

struct sample_stack {
    const struct stack_entry *entries;
    size_t count;
    enum stack_end end;
    bool with_inlines, is_unwound;
};

/* perf prints as many frames as the reader's kernel would record, which is usually this many. We
 * print all, except from kernels so old that the limit could not have been raised on purpose. */
enum { USUAL_MAX_DEPTH = 127, ATTR_SIZE_WITH_MAX_STACK = 112 };

static inline size_t max_depth_of(const struct event *event, const struct stack_options *options)
{
    bool is_old = event->attr.size < ATTR_SIZE_WITH_MAX_STACK && !event->synthesized;
    return options->max_depth ? options->max_depth : is_old ? USUAL_MAX_DEPTH : SIZE_MAX;
}

static inline struct sample_stack sample_stack_read(struct stack_reader *reader,
                                                    const struct full_sample *full,
                                                    const struct stack_options *options)
{
    struct raw_stack raw = stack_read(reader, full->sample, &full->thread);
    bool is_unwound = event_has_stack_dumps(full->sample->event);
    return (struct sample_stack){
        .entries = raw.entries,
        .count = MIN(raw.count, max_depth_of(full->sample->event, options)),
        .end = raw.end,
        .with_inlines = options->with_inlines && event_has_stacks(full->sample->event),
        .is_unwound = is_unwound,
    };
}

/* perf gives an unwound caller as the last byte of its call, not as the return address. */
static inline struct stack_entry sample_stack_entry(const struct sample_stack *stack, size_t index)
{
    struct stack_entry entry = stack->entries[index];
    if (stack->is_unwound && entry.is_return && entry.cpumode == CPUMODE_USER)
        return (struct stack_entry){entry.address - 1, CPUMODE_USER, false, entry.inferred};
    return entry;
}
