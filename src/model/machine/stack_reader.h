/* Turns whatever a sample holds (a callchain, a deferred one, an LBR call stack, a stack dump)
 * into a list of addresses. One reader serves one thread. */
#pragma once

#include "model/machine/machine.h"
#include "symbols/unwind/stack_end.h"

struct input;
struct stack_reader;

struct stack_entry {
    uint64_t address;
    uint8_t cpumode;
    bool is_return;
};

/* Innermost first, as perf lists it: normally the sampled address leads. May be empty. */
struct raw_stack {
    const struct stack_entry *entries; /* valid until the next read */
    size_t count;
    enum stack_end end;
};

struct stack_reader *stack_reader_create(const struct input *input);
void stack_reader_destroy(struct stack_reader *reader);
struct raw_stack stack_read(struct stack_reader *reader, const struct sample *sample,
                            const struct thread_state *thread);

/* Whether the sample's stack follows from its callchain and address spaces alone. */
bool stack_is_plain_chain(const struct input *input, const struct sample *sample);

/* Whether the event's samples hold stacks of any kind, and whether they need unwinding. */
bool event_has_stacks(const struct event *event);
bool event_has_stack_dumps(const struct event *event);
