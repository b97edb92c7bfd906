#include "base/conveyor.h"

#include "base/thread.h"

#include <errno.h>
#include <unistd.h>

static void *take_items(void *argument)
{
    struct conveyor *conveyor = argument;
    for (size_t taken = 0;; taken++) {
        TEMP_FAILURE_RETRY(sem_wait(&conveyor->full));
        if (taken == conveyor->handed)
            return NULL;
        conveyor->take(conveyor->context, taken % conveyor->slot_count);
        sem_post(&conveyor->empty);
    }
}

static void destroy_semaphores(struct conveyor *conveyor)
{
    sem_destroy(&conveyor->full);
    sem_destroy(&conveyor->empty);
}

bool conveyor_start(struct conveyor *conveyor)
{
    conveyor->handed = 0;
    sem_init(&conveyor->full, false, 0);
    sem_init(&conveyor->empty, false, (unsigned)conveyor->slot_count - 1);
    if (thread_start(&conveyor->thread, take_items, conveyor))
        return true;
    destroy_semaphores(conveyor);
    return false;
}

size_t conveyor_hand_over(struct conveyor *conveyor)
{
    size_t next = ++conveyor->handed % conveyor->slot_count;
    sem_post(&conveyor->full);
    TEMP_FAILURE_RETRY(sem_wait(&conveyor->empty));
    return next;
}

void conveyor_stop(struct conveyor *conveyor)
{
    sem_post(&conveyor->full);
    pthread_join(conveyor->thread, NULL);
    destroy_semaphores(conveyor);
}
