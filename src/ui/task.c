#include "ui/task.h"

#include "base/current_job.h"
#include "base/error.h"
#include "base/reserve.h"
#include "base/thread.h"
#include "base/vec.h"
#include "ui/starving.h"

#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>
#include <time.h>

struct task {
    struct job job;
    const void *owner;
    const struct task_class *class;
    void *data;
    bool starved;
};

struct task_queue {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    VEC(struct task *) tasks; /* in order of arrival; only the UI thread changes it */
    size_t ended;             /* how many of the first ones have run */
    bool closing, may_starve, starved;
    unsigned workers;
    int wake_fd;
    int64_t busy_since;
};

int64_t monotonic_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void *serve(void *argument)
{
    struct task_queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (!queue->closing) {
        if (queue->ended == queue->tasks.count) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        struct task *task = queue->tasks.items[queue->ended];
        pthread_mutex_unlock(&queue->lock);
        job_of_thread = &task->job;
        if (queue->may_starve)
            reserve_hold_for(&task->job);
        if (!job_cancelled(&task->job))
            task->class->run(task->data, &task->job);
        task->starved = reserve_let_go(&task->job);
        job_of_thread = NULL;
        pthread_mutex_lock(&queue->lock);
        queue->ended++;
        pthread_cond_broadcast(&queue->changed);
        eventfd_write(queue->wake_fd, 1);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

struct task_queue *task_queue_create(unsigned workers, int wake_fd)
{
    struct task_queue *queue = NEW(struct task_queue, 1);
    queue->workers = workers;
    queue->wake_fd = wake_fd;
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&queue->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&queue->lock, NULL);
    if (!thread_start(&queue->thread, serve, queue))
        fatal("cannot start a thread: out of memory, or at the limit of `ulimit -u`");
    return queue;
}

void task_queue_destroy(struct task_queue *queue)
{
    task_cancel(queue, NULL);
    task_queue_wait(queue, -1);
    task_queue_deliver(queue);
    pthread_mutex_lock(&queue->lock);
    queue->closing = true;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    pthread_join(queue->thread, NULL);
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
    vec_deinit(&queue->tasks);
    free(queue);
}

void task_start(struct task_queue *queue, const void *owner, const struct task_class *class,
                void *data)
{
    vec_each (older, &queue->tasks)
        if ((*older)->owner == owner && (*older)->class == class)
            (*older)->job.cancelled = true;
    if (!queue->tasks.count)
        queue->busy_since = monotonic_ms();
    struct task *task = NEW(struct task, 1);
    task->job.workers = queue->workers;
    task->owner = owner;
    task->class = class;
    task->data = data;
    pthread_mutex_lock(&queue->lock);
    vec_push(&queue->tasks, task);
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

void task_cancel(struct task_queue *queue, const void *owner)
{
    vec_each (task, &queue->tasks)
        if (!owner || (*task)->owner == owner)
            (*task)->job.cancelled = true;
}

static const struct task *first_pending(const struct task_queue *queue, const void *owner)
{
    vec_each (task, &queue->tasks)
        if ((!owner || (*task)->owner == owner) && !job_cancelled(&(*task)->job))
            return *task;
    return NULL;
}

bool task_pending(struct task_queue *queue, const void *owner)
{
    return first_pending(queue, owner);
}

bool task_queue_wait(struct task_queue *queue, int limit_ms)
{
    int64_t end = monotonic_ms() + limit_ms;
    struct timespec deadline = {end / 1000, end % 1000 * 1000000};
    int timed_out = 0;
    pthread_mutex_lock(&queue->lock);
    while (queue->ended < queue->tasks.count && !timed_out)
        timed_out = limit_ms < 0 ? pthread_cond_wait(&queue->changed, &queue->lock)
                                 : pthread_cond_timedwait(&queue->changed, &queue->lock, &deadline);
    bool idle = queue->ended == queue->tasks.count;
    pthread_mutex_unlock(&queue->lock);
    return idle;
}

static struct task *take_ended(struct task_queue *queue)
{
    struct task *task = NULL;
    pthread_mutex_lock(&queue->lock);
    if (queue->ended) {
        task = queue->tasks.items[0];
        memmove(queue->tasks.items, queue->tasks.items + 1, --queue->tasks.count * sizeof task);
        queue->ended--;
    }
    pthread_mutex_unlock(&queue->lock);
    return task;
}

bool task_queue_deliver(struct task_queue *queue)
{
    bool any = false;
    for (struct task *task; (task = take_ended(queue)); any = true) {
        if (!job_cancelled(&task->job))
            task->class->finish(task->data);
        if (task->class->destroy)
            task->class->destroy(task->data);
        queue->starved |= task->starved;
        free(task);
    }
    return any;
}

void task_queue_allow_starving(struct task_queue *queue)
{
    queue->may_starve = true;
}

bool task_queue_take_starved(struct task_queue *queue)
{
    bool starved = queue->starved;
    queue->starved = false;
    return starved;
}

bool task_queue_progress(struct task_queue *queue, struct task_progress *progress)
{
    const struct task *task = first_pending(queue, NULL);
    if (!task)
        return false;
    uint64_t total = task->job.total;
    uint64_t done = task->job.done;
    *progress = (struct task_progress){
        .stage = task->job.stage,
        .share = total ? (double)MIN(done, total) / (double)total : -1,
        .busy_ms = monotonic_ms() - queue->busy_since,
    };
    return true;
}
