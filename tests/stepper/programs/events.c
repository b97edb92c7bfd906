/* PTWRITE, and transactions that commit and abort. It runs only under the stepper. */
#define KEEP __attribute__((noinline))

static volatile int sink;

KEEP static void mark(unsigned long value)
{
    __asm__ volatile("ptwrite %0" : : "D"(value));
}

KEEP static void update(int n)
{
    __asm__ goto("xbegin %l0" : : : "memory", "eax" : aborted);
    sink += n;
    if (n % 3 == 2)
        __asm__ volatile("xabort $1");
    __asm__ volatile("xend");
    return;
aborted:
    sink = 0;
}

int main(void)
{
    for (int n = 0; n < 6; n++) {
        mark(0x1000 + n);
        update(n);
    }
    return 0;
}
