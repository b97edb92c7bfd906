#include "base/thread.h"

#include "base/memory.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>

enum { SIGNAL_STACK_SIZE = 128 << 10 };

struct start {
    void *(*run)(void *);
    void *argument;
    cpu_set_t allowed; /* empty if it starts with them all */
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
    if (CPU_COUNT(&start.allowed))
        sched_setaffinity(0, sizeof start.allowed, &start.allowed);
    memory_prepare_heap();
    char bytes[SIGNAL_STACK_SIZE];
    bool is_ours = use_signal_stack(bytes);
    void *result = start.run(start.argument);
    if (is_ours)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    return result;
}

/* The kernel often puts a young process's new thread on its creator's CPU, where it waits for some
 * milliseconds. */
static void start_elsewhere(pthread_attr_t *attributes, struct start *start)
{
    cpu_set_t others;
    int here = sched_getcpu();
    if (here < 0 || sched_getaffinity(0, sizeof others, &others) || CPU_COUNT(&others) < 2)
        return;
    start->allowed = others;
    CPU_CLR(here, &others);
    pthread_attr_setaffinity_np(attributes, sizeof others, &others);
}

/* A shell ends a stopped job by one of these, and continues it. Before another thread could act on
 * that, the main one might touch the terminal, which stops them all again. */
static void leave_endings_to_main(sigset_t *usual)
{
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &endings, usual);
}

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    struct start *start = NEW(struct start, 1);
    *start = (struct start){run, argument};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    start_elsewhere(&attributes, start);
    sigset_t usual;
    leave_endings_to_main(&usual);
    /* A sandbox may forbid the choice of CPUs. */
    bool started = !pthread_create(thread, &attributes, run_with_signal_stack, start) ||
                   !pthread_create(thread, NULL, run_with_signal_stack, start);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    pthread_attr_destroy(&attributes);
    if (!started)
        free(start);
    return started;
}
