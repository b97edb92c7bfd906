/* What long work shares with whoever waits for it: how many threads it may use, how far it is,
 * and whether to stop. A cancelled function returns false or NULL soon after. Wherever a job is
 * taken, NULL means one thread and no cancelling. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_WORKERS = 64 };

struct job {
    unsigned workers;
    atomic_bool cancelled;
    _Atomic(const char *) stage;  /* a literal, such as "Reading samples" */
    _Atomic uint64_t done, total; /* a total of 0 is unknown */
};

static inline bool job_cancelled(const struct job *job)
{
    return job && atomic_load_explicit(&job->cancelled, memory_order_relaxed);
}

static inline unsigned job_workers(const struct job *job)
{
    if (!job || !job->workers)
        return 1;
    return job->workers < MAX_WORKERS ? job->workers : MAX_WORKERS;
}

void job_begin_stage(struct job *job, const char *stage, uint64_t total);
void job_advance(struct job *job, uint64_t amount);

/* Calls TASK for each index below COUNT, handing them out in order. WORKER is below
 * job_workers(), and no two tasks run with the same one at once. False if cancelled. */
bool job_parallel(struct job *job, size_t count,
                  void (*task)(void *context, size_t index, unsigned worker), void *context);

/* One for each CPU that the affinity mask and the cgroup's quota let us use, as far as `ulimit`
 * leaves room for their tables. */
unsigned default_workers(void);
