/* A thread's name and address spaces over a stretch of time, and from its addresses to places in
 * objects. */
#pragma once

#include "model/machine/space.h"
#include "perfdata/recording.h"

struct thread_state {
    int32_t pid, tid;
    const char *comm;        /* as known by then, for `script`; NULL if unnamed: print ":TID" */
    const char *report_comm; /* the thread's first name where `comm` is NULL; may be NULL too */
    const struct space *user, *kernel;
    /* The user space as it was when its files last changed. A JIT's new code leaves it alone. */
    const struct space *files;
    struct space_stamp user_stamp, kernel_stamp;
    const struct mapping *kernel_image; /* or NULL */
    const struct jit_process *jit;      /* or NULL */
    struct moment since, until;         /* all this holds from `since` to just before `until` */
};

/* An address and what lay there. */
struct location {
    uint64_t address;
    uint64_t offset;               /* in the object; the address itself where nothing was mapped */
    const struct mapping *mapping; /* or NULL; its object has the recorded path */
    struct object *object;         /* the canonical one, or NULL */
};

static inline bool thread_state_holds(const struct thread_state *state, const struct sample *sample)
{
    return state->tid == sample->tid && state->pid == sample->pid &&
           !moment_before(sample->moment, state->since) &&
           moment_before(sample->moment, state->until);
}

/* Looks in the space that CPUMODE names. With IS_RETURN the mapping is that of the byte before,
 * while `offset` is still the address's own: look symbols up at `offset - is_return`. TIME tells
 * JIT code apart that reused an address. */
struct location thread_locate(const struct thread_state *thread, uint8_t cpumode, uint64_t address,
                              bool is_return, uint64_t time);
/* For addresses whose mode is not recorded (branches, data). Sets *CPUMODE if it is mapped. */
struct location thread_locate_anywhere(const struct thread_state *thread, uint8_t *cpumode,
                                       uint64_t address, uint64_t time);
