#include "base/thread.h"

#include "base/memory.h"

#include <signal.h>
#include <stdlib.h>

enum { SIGNAL_STACK_SIZE = 128 << 10 };

struct start {
    void *(*run)(void *);
    void *argument;
};

/* False if the thread has one already, as under a sanitizer. */
static bool use_signal_stack(void *bytes)
{
    stack_t old;
    return !sigaltstack(NULL, &old) && old.ss_flags & SS_DISABLE &&
           !sigaltstack(&(stack_t){.ss_sp = bytes, .ss_size = SIGNAL_STACK_SIZE}, NULL);
}

void thread_add_signal_stack(void)
{
    static char bytes[SIGNAL_STACK_SIZE];
    use_signal_stack(bytes);
}

static void *run_with_signal_stack(void *argument)
{
    struct start start = *(struct start *)argument;
    free(argument);
    memory_prepare_heap();
    char bytes[SIGNAL_STACK_SIZE];
    bool is_ours = use_signal_stack(bytes);
    void *result = start.run(start.argument);
    if (is_ours)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    return result;
}

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    struct start *start = NEW(struct start, 1);
    *start = (struct start){run, argument};
    if (!pthread_create(thread, NULL, run_with_signal_stack, start))
        return true;
    free(start);
    return false;
}
