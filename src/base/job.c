#include "base/job.h"

#include "base/current_job.h"
#include "base/reserve.h"
#include "base/thread.h"
#include "base/vec.h"

#include <libgen.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

_Thread_local struct job *job_of_thread;

struct batch {
    struct job *job;
    size_t count;
    void (*task)(void *context, size_t index, unsigned worker);
    void *context;
    atomic_size_t next_index;
    atomic_uint next_worker;
};

void job_begin_stage(struct job *job, const char *stage, uint64_t total)
{
    if (!job)
        return;
    job->done = 0;
    job->total = total;
    job->stage = stage;
}

void job_advance(struct job *job, uint64_t amount)
{
    if (job)
        atomic_fetch_add_explicit(&job->done, amount, memory_order_relaxed);
}

static void work(struct batch *batch, unsigned worker)
{
    struct job *outer = job_of_thread;
    size_t index;
    job_of_thread = batch->job ?: outer;
    while (!job_cancelled(batch->job) && (index = batch->next_index++) < batch->count)
        batch->task(batch->context, index, worker);
    job_of_thread = outer;
}

static void *start_worker(void *argument)
{
    struct batch *batch = argument;
    work(batch, ++batch->next_worker);
    return NULL;
}

bool job_parallel(struct job *job, size_t count,
                  void (*task)(void *context, size_t index, unsigned worker), void *context)
{
    struct batch batch = {.job = job, .count = count, .task = task, .context = context};
    pthread_t threads[MAX_WORKERS];
    size_t started = 0;
    /* A thread that cannot start leaves its share to the others. */
    while (started + 1 < MIN(job_workers(job), count) &&
           thread_start(&threads[started], start_worker, &batch))
        started++;
    work(&batch, 0);
    while (started)
        pthread_join(threads[--started], NULL);
    return !job_cancelled(job);
}

static bool read_line_starting(const char *path, const char *start, char *line, int size)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool found = false;
    while (!found && fgets(line, size, file))
        found = !strncmp(line, start, strlen(start));
    fclose(file);
    return found;
}

/* The tightest cpu.max ("QUOTA PERIOD") from our cgroup up to the root, in whole CPUs. */
static unsigned long cgroup_cpus(void)
{
    unsigned long cpus = ULONG_MAX;
    char line[PATH_MAX];
    if (!read_line_starting("/proc/self/cgroup", "0::/", line, sizeof line))
        return cpus;
    line[strcspn(line, "\n")] = '\0';
    for (char *group = line + strlen("0::");; group = dirname(group)) {
        char *path = xasprintf("/sys/fs/cgroup%s/cpu.max", group);
        char limit[64];
        if (read_line_starting(path, "", limit, sizeof limit)) {
            char *rest;
            unsigned long quota = strtoul(limit, &rest, 10);
            unsigned long period = strtoul(rest, NULL, 10);
            if (quota && period)
                cpus = MIN(cpus, howmany(quota, period));
        }
        free(path);
        if (!group[strspn(group, "/")])
            return cpus;
    }
}

unsigned default_workers(void)
{
    enum { LIMIT_FOR_A_WORKER = 128 << 20 };
    cpu_set_t allowed;
    long cpus = sched_getaffinity(0, sizeof allowed, &allowed) ? sysconf(_SC_NPROCESSORS_ONLN)
                                                               : CPU_COUNT(&allowed);
    unsigned long most = MIN(cgroup_cpus(), MAX(memory_limit() / LIMIT_FOR_A_WORKER, 1));
    return (unsigned)MIN((unsigned long)MAX(cpus, 1), MIN(most, MAX_WORKERS));
}
