/* Two threads that never wait, in stacks of many shapes. */
#include <pthread.h>
#include <stdlib.h>

#define STEP(name)                                                                                 \
    __attribute__((noinline)) static unsigned name(unsigned *seed, int depth)                      \
    {                                                                                              \
        volatile unsigned room[64];                                                                \
        for (int i = 0; i < 200; i++)                                                              \
            room[i % 64] = *seed + __LINE__;                                                       \
        return room[0] + descend(seed, depth - 1);                                                 \
    }

static unsigned descend(unsigned *seed, int depth);

STEP(parse)
STEP(resolve)
STEP(plan)
STEP(execute)

__attribute__((noinline)) static unsigned descend(unsigned *seed, int depth)
{
    static unsigned (*const steps[])(unsigned *, int) = {parse, resolve, plan, execute};
    return depth ? steps[depth % 2 ? depth / 2 % 4 : rand_r(seed) % 4](seed, depth) + 1 : 0;
}

static void *work(void *unused)
{
    for (unsigned seed = 1;;)
        descend(&seed, 12);
    return unused;
}

int main(void)
{
    pthread_t other;
    pthread_create(&other, NULL, work, NULL);
    work(NULL);
}
