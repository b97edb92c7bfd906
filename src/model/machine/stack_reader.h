/* Turns whatever a sample holds (a callchain, a deferred one, an LBR call stack, a stack dump)
 * into a list of addresses. One reader serves one thread. */
#pragma once

#include "model/machine/machine.h"
#include "model/machine/raw_stack.h"

struct input;
struct repaired_callers;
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
    uint64_t time;
    uint32_t count;
    uint8_t cpumode;
};

struct chain_reading {
    struct raw_stack stack;
    /* For each user return address that was read, outermost first; NULL if nothing was repaired. */
    const struct repaired_callers *rests;
    bool goes_on; /* its last entry is the first of the tail */
};

/* How many of its outermost addresses can be a tail: return addresses whose frames, and the end of
 * the stack, do not depend on what lies within. */
size_t stack_longest_tail(const struct plain_chain *chain);
/* Unless KNOWN_TAIL is 0, it reads only up to the first of that many outermost addresses. Their
 * `rests` must have been known in an earlier reading. */
struct chain_reading stack_read_chain(struct stack_reader *reader, const struct plain_chain *chain,
                                      const struct thread_state *thread, size_t known_tail);

/* All that its callers depend on of the sampled address. */
uint64_t stack_leaf_key(struct stack_reader *reader, const struct plain_chain *chain,
                        const struct thread_state *thread);
/* Readies the cache for that. */
void stack_prefetch_leaf(const struct stack_reader *reader, const struct sample *sample);

/* Whether the event's samples hold stacks of any kind, and whether they need unwinding. */
bool event_has_stacks(const struct event *event);
bool event_has_stack_dumps(const struct event *event);
