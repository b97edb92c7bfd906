/* What the names in a stack say about a wait, and which of its frames is the code that waited. */
#pragma once

#include "model/profile/profile.h"

enum stack_fact {
    FACT_TIMER = 1 << 0, /* nanosleep: nobody ends it */
    FACT_FUTEX = 1 << 1,
    FACT_CHILD = 1 << 2,     /* wait or vfork */
    FACT_INTERRUPT = 1 << 3, /* the kernel was entered by one */
    FACT_KERNEL = 1 << 4,    /* it has a named kernel frame */
    FACT_SIGNALLED = 1 << 5, /* a condition, semaphore or barrier: no exit ends it */
    FACT_PIPE = 1 << 6,      /* reading one */
    FACT_POLL = 1 << 7,      /* x86-64's poll, whose third argument is a timeout in milliseconds */
    FACT_EPOLL = 1 << 8,     /* likewise epoll_wait, and its fourth */
    FACT_PAGE_FAULT = 1 << 9,
    /* Of single frames. */
    FACT_SCHEDULER = 1 << 10,
    FACT_C_LIBRARY = 1 << 11,
};

/* For one thread, while no stack is added to the profile. */
struct stack_facts {
    const struct profile *profile;
    uint16_t *of_function; /* with a bit that says it is known */
};

struct wait_frames {
    struct bucket waiter; /* the frame that takes Self, and its callers */
    struct bucket whole;  /* without the scheduler's own frames */
    frame_id call;        /* what the waiter called, or NO_ID */
};

void stack_facts_init(struct stack_facts *facts, const struct profile *profile);
void stack_facts_deinit(struct stack_facts *facts);

unsigned bucket_facts(struct stack_facts *facts, bucket_id bucket);
bool bucket_holds(const struct profile *profile, bucket_id bucket, function_id function);
/* False if it has no frame but the scheduler's. A thread that was PREEMPTED made no call. */
bool bucket_wait_frames(struct stack_facts *facts, bucket_id bucket, bool preempted,
                        struct wait_frames *out);
