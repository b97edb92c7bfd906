#include "base/reserve.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>

enum { SMALLEST_RESERVE = 1 << 16, SHARE_OF_FREE = 2 };

static struct {
    pthread_mutex_t lock;
    struct job *job;
    void *bytes; /* never touched, so they cost nothing but their place under the limit */
    size_t size;
    bool is_given_up;
} reserve = {PTHREAD_MUTEX_INITIALIZER};

static void *map(size_t size)
{
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return bytes == MAP_FAILED ? NULL : bytes;
}

/* More than half of what the limits leave free; 0 if there is no limit. */
static size_t free_room(void)
{
    struct rlimit space, data;
    if (getrlimit(RLIMIT_AS, &space) || getrlimit(RLIMIT_DATA, &data) ||
        MIN(space.rlim_cur, data.rlim_cur) >= SIZE_MAX / 2)
        return 0;
    for (size_t size = MIN(space.rlim_cur, data.rlim_cur); size >= SMALLEST_RESERVE; size /= 2) {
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
    if (!reserve.job) {
        reserve.job = job;
        reserve.is_given_up = false;
        reserve.size = free_room() / SHARE_OF_FREE;
        reserve.bytes = reserve.size ? map(reserve.size) : NULL;
    }
    pthread_mutex_unlock(&reserve.lock);
}

bool reserve_let_go(struct job *job)
{
    pthread_mutex_lock(&reserve.lock);
    bool ran_out = reserve.job == job && reserve.is_given_up;
    if (reserve.job == job) {
        unmap();
        reserve.job = NULL;
    }
    pthread_mutex_unlock(&reserve.lock);
    return ran_out;
}

void reserve_give_up(void)
{
    pthread_mutex_lock(&reserve.lock);
    if (reserve.bytes) {
        unmap();
        reserve.is_given_up = true;
        reserve.job->cancelled = true;
    }
    pthread_mutex_unlock(&reserve.lock);
}
