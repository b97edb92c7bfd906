/* Direct, mutual and deep recursion, a longjmp and a signal handler. */
#include <setjmp.h>
#include <signal.h>

#define KEEP __attribute__((noinline))

static jmp_buf escape;
static volatile int sink;

KEEP static int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

KEEP static int is_odd(int n);

KEEP static int is_even(int n)
{
    return n ? is_odd(n - 1) : 1;
}

static int is_odd(int n)
{
    return n ? is_even(n - 1) : 0;
}

KEEP static int digit_sum(int n, int base)
{
    int sum = 0;
    for (; n; n /= base)
        sum += n % base;
    return sum;
}

KEEP static void descend(int depth)
{
    if (!depth)
        longjmp(escape, 1);
    if (depth > 0)
        descend(depth - 1);
    sink++;
}

static void on_signal(int number)
{
    sink = number;
}

int main(int count, char **words)
{
    (void)words;
    sink = fibonacci(11);
    sink = is_even(100); /* deeper than the 64 return addresses that a CPU keeps */
    for (int n = 0; n < 60; n++)
        sink = digit_sum(n * 7919, count + 2);
    if (!setjmp(escape))
        descend(5);
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    return 0;
}
