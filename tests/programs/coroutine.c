/* Does all its work on a stack that makecontext set up. */
#include <ucontext.h>

static ucontext_t caller, coroutine;
static char stack[1 << 16];

static void work(void)
{
    for (volatile long i = 0; i < 100000000; i++)
        continue;
}

int main(void)
{
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, work, 0);
    return swapcontext(&caller, &coroutine);
}
