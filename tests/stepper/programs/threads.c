/* Three threads that do different work, and end at different times. */
#include <pthread.h>

#define KEEP __attribute__((noinline))

static volatile unsigned sink;

KEEP static unsigned collatz(unsigned n)
{
    return n % 2 ? 3 * n + 1 : n / 2;
}

KEEP static unsigned gcd(unsigned a, unsigned b)
{
    return b ? gcd(b, a % b) : a;
}

static void *short_worker(void *unused)
{
    for (unsigned n = 27; n != 1; n = collatz(n))
        sink = n;
    return unused;
}

static void *long_worker(void *unused)
{
    for (unsigned n = 1; n < 120; n++)
        sink = gcd(n * 89, 144);
    return unused;
}

int main(void)
{
    pthread_t first, second;
    pthread_create(&first, NULL, short_worker, NULL);
    pthread_create(&second, NULL, long_worker, NULL);
    for (unsigned n = 1; n < 200; n++)
        sink = collatz(n);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
    return 0;
}
