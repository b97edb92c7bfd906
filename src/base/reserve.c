#include "base/reserve.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>

enum { SMALLEST_RESERVE = 1 << 16, SHARE_OF_FREE = 2, MOST_HOLDERS = 4 };

static struct {
    pthread_mutex_t lock;
    struct holder {
        struct job *job;
        bool ran_out;
    } holders[MOST_HOLDERS];
    size_t holder_count;
    void *bytes; /* never touched, so they cost nothing but their place under the limit */
    size_t size;
} reserve = {PTHREAD_MUTEX_INITIALIZER};

static void *map(size_t size)
{
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return bytes == MAP_FAILED ? NULL : bytes;
}

size_t memory_limit(void)
{
    struct rlimit space = {0}, data = {0};
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    rlim_t limit = MIN(space.rlim_cur, data.rlim_cur);
    return limit >= SIZE_MAX / 2 ? SIZE_MAX : (size_t)limit;
}

/* More than half of what the limits leave free; 0 if there is no limit. */
static size_t free_room(void)
{
    for (size_t size = memory_limit(); size != SIZE_MAX && size >= SMALLEST_RESERVE; size /= 2) {
        void *bytes = map(size);
        if (bytes) {
            munmap(bytes, size);
            return size;
        }
    }
    return 0;
}

static void unmap(void)
{
    if (reserve.bytes)
        munmap(reserve.bytes, reserve.size);
    reserve.bytes = NULL;
}

void reserve_hold_for(struct job *job)
{
    pthread_mutex_lock(&reserve.lock);
    if (reserve.holder_count < MOST_HOLDERS)
        reserve.holders[reserve.holder_count++] = (struct holder){job};
    if (!reserve.bytes) {
        reserve.size = free_room() / SHARE_OF_FREE;
        reserve.bytes = reserve.size ? map(reserve.size) : NULL;
    }
    pthread_mutex_unlock(&reserve.lock);
}

bool reserve_let_go(struct job *job)
{
    pthread_mutex_lock(&reserve.lock);
    bool ran_out = false;
    for (size_t i = 0; i < reserve.holder_count; i++) {
        if (reserve.holders[i].job != job)
            continue;
        ran_out = reserve.holders[i].ran_out;
        reserve.holders[i] = reserve.holders[--reserve.holder_count];
    }
    if (!reserve.holder_count)
        unmap();
    pthread_mutex_unlock(&reserve.lock);
    return ran_out;
}

void reserve_give_up(void)
{
    pthread_mutex_lock(&reserve.lock);
    if (reserve.bytes) {
        unmap();
        for (size_t i = 0; i < reserve.holder_count; i++) {
            reserve.holders[i].ran_out = true;
            reserve.holders[i].job->cancelled = true;
        }
    }
    pthread_mutex_unlock(&reserve.lock);
}
