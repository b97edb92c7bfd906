/* Turns whatever a sample holds (a callchain, a deferred one, an LBR call stack, a stack dump)
 * into a list of addresses. One reader serves one thread. */
#pragma once

#include "model/machine/machine.h"
#include "model/machine/raw_stack.h"

struct input;
struct stack_reader;

struct stack_reader *stack_reader_create(const struct input *input);
void stack_reader_destroy(struct stack_reader *reader);
struct raw_stack stack_read(struct stack_reader *reader, const struct sample *sample,
                            const struct thread_state *thread);

/* Whether the sample's stack follows from its callchain and address spaces alone. */
bool stack_is_plain_chain(const struct input *input, const struct sample *sample);

/* Of such a sample. The words begin with a marker and the sampled address. */
struct plain_chain {
    const struct event *event;
    const uint64_t *words;
    uint32_t count;
    uint8_t cpumode;
};

/* All that its callers depend on of the sampled address. */
uint64_t stack_leaf_key(struct stack_reader *reader, const struct plain_chain *chain,
                        const struct thread_state *thread);
/* Readies the cache for that. */
void stack_prefetch_leaf(const struct stack_reader *reader, const struct sample *sample);

/* Whether the event's samples hold stacks of any kind, and whether they need unwinding. */
bool event_has_stacks(const struct event *event);
bool event_has_stack_dumps(const struct event *event);
