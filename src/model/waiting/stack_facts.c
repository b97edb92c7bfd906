#include "model/waiting/stack_facts.h"

#include <pthread.h>
#include <regex.h>

enum { FACTS_KNOWN = 1 << 15 };
enum name_kind { KERNEL_FUNCTION, LIBRARY_FUNCTION, OBJECT_NAME };

static const struct {
    enum name_kind kind;
    enum stack_fact fact;
    const char *pattern;
} telling_names[] = {
    {OBJECT_NAME, FACT_C_LIBRARY,
     "^(lib(c|pthread|rt|stdc\\+\\+|c\\+\\+|gomp|omp)(\\.so|-[0-9])|ld-.*\\.so|\\[vdso)"},
    {LIBRARY_FUNCTION, FACT_TIMER, "nanosleep"},
    {LIBRARY_FUNCTION, FACT_FUTEX, "futex|pthread_.*join"},
    {LIBRARY_FUNCTION, FACT_CHILD, "^(_|GI_|libc_)*(wait(3|4|id|pid)?|vfork|posix_spawn)($|@)"},
    {LIBRARY_FUNCTION, FACT_SIGNALLED, "pthread_(cond|barrier|rwlock)_|sem_(timed|clock)?wait"},
    {KERNEL_FUNCTION, FACT_PIPE, "pipe_read$"},
    {KERNEL_FUNCTION, FACT_POLL, "^__x64_sys_poll$"},
    {KERNEL_FUNCTION, FACT_EPOLL, "^__x64_sys_epoll_p?wait$"},
    {KERNEL_FUNCTION, FACT_PAGE_FAULT, "handle_mm_fault|page_fault"},
    {KERNEL_FUNCTION, FACT_TIMER, "nanosleep"},
    {KERNEL_FUNCTION, FACT_FUTEX, "futex"},
    {KERNEL_FUNCTION, FACT_CHILD,
     "^_*(do_wait$|kernel_wait|kernel_clone|do_fork)|sys_wait(4|id|pid)|vfork"},
    {KERNEL_FUNCTION, FACT_INTERRUPT,
     "^(_*irq_exit|asm_sysvec_|do_IRQ|el[01].*_(irq|interrupt)|do_(io|ext)_irq|handle_riscv_irq)|"
     "(common|timer)_interrupt"},
    {KERNEL_FUNCTION, FACT_SCHEDULER,
     "^(_*(schedule|cond_resched|finish_task_switch|context_switch|try_to_wake_up)($|\\.)|"
     "preempt_schedule|perf_trace_|perf_tp_event|__traceiter_|ttwu_|_*perf_sw_event|"
     "_*perf_event_task_sched_out)"},
};

static regex_t expressions[ARRAY_SIZE(telling_names)];

static void compile_expressions(void)
{
    for (size_t i = 0; i < ARRAY_SIZE(telling_names); i++)
        if (regcomp(&expressions[i], telling_names[i].pattern, REG_EXTENDED | REG_NOSUB))
            out_of_memory();
}

static unsigned facts_of_name(enum name_kind kind, const char *name)
{
    enum { LONGEST_NAME = 128 };
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compile_expressions);
    unsigned facts = 0;
    for (size_t i = 0; i < ARRAY_SIZE(telling_names) && strnlen(name, LONGEST_NAME) < LONGEST_NAME;
         i++)
        if (telling_names[i].kind == kind && !regexec(&expressions[i], name, 0, NULL, 0))
            facts |= telling_names[i].fact;
    return facts;
}

static unsigned judge_function(const struct profile *profile, const struct function *function)
{
    const char *name = function->symbol ? function->symbol->raw_name : NULL;
    if (function->cpumode == CPUMODE_KERNEL)
        return name ? FACT_KERNEL | facts_of_name(KERNEL_FUNCTION, name) : 0;
    unsigned facts = facts_of_name(OBJECT_NAME, profile_string(profile, function->object_name));
    return facts && name ? facts | facts_of_name(LIBRARY_FUNCTION, name) : facts;
}

static unsigned frame_facts(struct stack_facts *facts, frame_id frame)
{
    function_id function = profile_frame(facts->profile, frame)->function;
    uint16_t *known = &facts->of_function[function];
    if (!*known)
        *known = FACTS_KNOWN |
                 judge_function(facts->profile, profile_function(facts->profile, function));
    return *known;
}

void stack_facts_init(struct stack_facts *facts, const struct profile *profile)
{
    *facts = (struct stack_facts){profile, NEW(uint16_t, profile->functions.count)};
}

void stack_facts_deinit(struct stack_facts *facts)
{
    free(facts->of_function);
}

static bool step_outward(const struct profile *profile, struct bucket *at)
{
    stack_id callers = bucket_callers(profile, at);
    if (callers == NO_ID)
        return false;
    at->frame = profile->stacks[callers].frame;
    at->stack = profile->stacks[callers].parent;
    return true;
}

static bool is_in_kernel(const struct profile *profile, const struct bucket *at)
{
    return profile_frame(profile, at->frame)->cpumode == CPUMODE_KERNEL;
}

unsigned bucket_facts(struct stack_facts *facts, bucket_id bucket)
{
    struct bucket at = facts->profile->buckets[bucket];
    unsigned all = 0;
    do {
        unsigned own = frame_facts(facts, at.frame);
        if (!is_in_kernel(facts->profile, &at) && !(own & FACT_C_LIBRARY))
            break;
        all |= own;
    } while (step_outward(facts->profile, &at));
    return all;
}

bool bucket_holds(const struct profile *profile, bucket_id bucket, function_id function)
{
    struct bucket at = profile->buckets[bucket];
    do {
        if (profile_frame(profile, at.frame)->function == function)
            return true;
    } while (step_outward(profile, &at));
    return false;
}

bool bucket_wait_frames(struct stack_facts *facts, bucket_id bucket, bool preempted,
                        struct wait_frames *out)
{
    const struct profile *profile = facts->profile;
    struct bucket at = profile->buckets[bucket];
    if (!profile->events[profile->contexts[at.context].event].has_stacks)
        return false;
    while (frame_facts(facts, at.frame) & FACT_SCHEDULER)
        if (!step_outward(profile, &at))
            return false;
    *out = (struct wait_frames){at, at, NO_ID};
    frame_id call = NO_ID;
    while (is_in_kernel(profile, &at)) {
        call = out->whole.frame;
        if (!step_outward(profile, &at))
            return true;
    }
    out->waiter = at;
    out->call = preempted ? NO_ID : call;
    while (!preempted && frame_facts(facts, at.frame) & FACT_C_LIBRARY) {
        call = at.frame;
        if (!step_outward(profile, &at))
            return true;
    }
    if (!preempted)
        *out = (struct wait_frames){at, out->whole, call};
    return true;
}
