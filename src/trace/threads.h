/* What the second stage remembers of each thread, which may move from queue to queue. */
#pragma once

#include "trace/call_stack.h"

struct traced_thread {
    int32_t pid, tid;
    uint32_t number; /* 0, 1, 2... in order of appearance */
    call_stack stack;
    /* The latest branches, newest first from `newest` on. Twice the depth is kept, so that they can
     * be handed out as they lie. */
    struct branch_entry *branches;
    unsigned newest, branch_count;
};

/* Zeroed is empty. */
struct traced_threads {
    struct intern_table keys;
    VEC(struct traced_thread *) list;
};

/* Each CPU has an idle thread and an unknown one of its own. */
struct traced_thread *traced_thread_get(struct traced_threads *threads, int32_t tid, int32_t cpu);
/* NULL if it has not been seen. */
struct traced_thread *traced_thread_find(const struct traced_threads *threads, int32_t tid);
void traced_threads_deinit(struct traced_threads *threads);

void traced_thread_remember(struct traced_thread *thread, const struct step *branch,
                            unsigned depth);
