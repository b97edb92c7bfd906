#include "trace/threads.h"

struct traced_thread *traced_thread_get(struct traced_threads *threads, int32_t tid, int32_t cpu)
{
    uint64_t key = (uint32_t)tid | (tid > 0 ? 0 : (uint64_t)(uint32_t)cpu << 32);
    uint32_t id = intern_u64(&threads->keys, key);
    if (id == threads->list.count) {
        struct traced_thread *thread = NEW(struct traced_thread, 1);
        *thread = (struct traced_thread){.tid = tid, .number = id};
        vec_push(&threads->list, thread);
    }
    return threads->list.items[id];
}

struct traced_thread *traced_thread_find(const struct traced_threads *threads, int32_t tid)
{
    uint32_t id = intern_find_u64(&threads->keys, (uint32_t)tid);
    return id == NO_ID ? NULL : threads->list.items[id];
}

void traced_threads_deinit(struct traced_threads *threads)
{
    vec_each (thread, &threads->list) {
        vec_deinit(&(*thread)->stack);
        free((*thread)->branches);
        free(*thread);
    }
    vec_deinit(&threads->list);
    intern_deinit(&threads->keys);
}

void traced_thread_remember(struct traced_thread *thread, const struct step *branch, unsigned depth)
{
    enum { IN_TRANSACTION = 1 << 2, ABORTED = 1 << 3 };
    if (!thread->branches)
        thread->branches = NEW(struct branch_entry, 2 * (size_t)depth);
    thread->newest = (thread->newest ?: depth) - 1;
    thread->branch_count = MIN(thread->branch_count + 1, depth);
    thread->branches[thread->newest] = thread->branches[thread->newest + depth] =
        (struct branch_entry){branch->from, branch->to,
                              (branch->flags & IP_FLAG_IN_TX ? IN_TRANSACTION : 0) |
                                  (branch->flags & IP_FLAG_TX_ABORT ? ABORTED : 0)};
}
