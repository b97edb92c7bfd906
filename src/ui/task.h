/* Background work for the UI thread. A queue runs its tasks one after another on a thread of its
 * own and wakes the event loop when one ends. Each task fills a slot, and a newer generation of
 * that slot cancels the older, whose result is never delivered. */
#pragma once

#include "base/job.h"

struct task_class {
    /* On the queue's thread; touches only DATA and what does not change. */
    void (*run)(void *data, struct job *job);
    /* On the UI thread, unless cancelled: takes the result out of DATA. */
    void (*finish)(void *data);
    /* Optional. On the UI thread, always and last. */
    void (*destroy)(void *data);
};

struct task_progress {
    const char *stage; /* may be NULL */
    double share;      /* negative: unknown */
    int64_t busy_ms;
};

struct task_queue;

/* WAKE_FD is an eventfd. */
struct task_queue *task_queue_create(unsigned workers, int wake_fd);
/* Cancels all tasks and waits for the running one. */
void task_queue_destroy(struct task_queue *queue);

/* A slot is an OWNER and a CLASS. */
void task_start(struct task_queue *queue, const void *owner, const struct task_class *class,
                void *data);
/* Cancels the tasks of OWNER, or all if it is NULL. */
void task_cancel(struct task_queue *queue, const void *owner);
/* Whether a result is still to come for OWNER, or for anyone if it is NULL. */
bool task_pending(struct task_queue *queue, const void *owner);
/* Waits until nothing runs, at most LIMIT_MS unless that is negative. False if it still does. */
bool task_queue_wait(struct task_queue *queue, int limit_ms);
/* Finishes the tasks that have ended. True if there were any. */
bool task_queue_deliver(struct task_queue *queue);
/* False if nothing is pending. */
bool task_queue_progress(struct task_queue *queue, struct task_progress *progress);

int64_t monotonic_ms(void);
