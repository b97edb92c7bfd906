/* switches COUNT: two threads on one CPU wake each other, for about COUNT context switches. */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

static int there[2], back[2];
static long rounds;

static __attribute__((noinline)) void pass(const int *to)
{
    if (write(to[1], "x", 1) != 1)
        abort();
}

static __attribute__((noinline)) void await(const int *from)
{
    char byte;
    if (read(from[0], &byte, 1) != 1)
        abort();
}

static void *answer(void *unused)
{
    for (long i = 0; i < rounds; i++) {
        await(there);
        pass(back);
    }
    return unused;
}

int main(int argc, char **argv)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(sched_getcpu(), &cpus);
    pthread_t other;
    rounds = argc > 1 ? strtol(argv[1], NULL, 10) / 2 : 0;
    if (sched_setaffinity(0, sizeof cpus, &cpus) || pipe(there) || pipe(back) ||
        pthread_create(&other, NULL, answer, NULL))
        return 1;
    for (long i = 0; i < rounds; i++) {
        pass(there);
        await(back);
    }
    return pthread_join(other, NULL);
}
