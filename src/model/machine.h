/* The recorded machine's threads, names and address spaces, at any moment. It is built by applying
 * the records that are not samples, in order; once that is done any thread may ask. */
#pragma once

#include "model/space.h"
#include "perfdata/recording.h"

struct machine;
struct objects;

struct thread_state {
    int32_t pid, tid;
    const char *comm;        /* as known by then, for `script`; NULL if unnamed: print ":TID" */
    const char *report_comm; /* the thread's first name where `comm` is NULL; may be NULL too */
    const struct space *user, *kernel;
    struct space_stamp user_stamp, kernel_stamp;
    const struct mapping *kernel_image; /* or NULL */
    struct moment since, until;         /* all this holds from `since` to just before `until` */
};

/* An address and what lay there. */
struct location {
    uint64_t address;
    uint64_t offset;               /* in the object; the address itself where nothing was mapped */
    const struct mapping *mapping; /* or NULL */
    struct object *object;         /* or NULL */
};

/* A thread as it was last seen, for --tasks and --mmaps. */
struct task {
    int32_t pid, tid, parent_tid;
    const char *comm;
    const struct space *user;
};

/* LIVE: records are applied as a stream passes, and are gone afterwards. */
struct machine *machine_create(const struct recording *recording, struct objects *objects,
                               bool live);
void machine_destroy(struct machine *machine);
/* Whether records of this type change a machine. */
bool machine_heeds(uint32_t type);
/* Records must come in moment order. */
void machine_apply(struct machine *machine, const struct sideband *record);

struct thread_state machine_thread(const struct machine *machine, int32_t pid, int32_t tid,
                                   struct moment moment);
/* A thread's process at MOMENT, or -1. */
int32_t machine_pid_of(const struct machine *machine, int32_t tid, struct moment moment);
/* The path of a cgroup, or NULL. */
const char *machine_cgroup(const struct machine *machine, uint64_t id);
/* The user callchain that the kernel deferred under COOKIE, or NULL. */
const uint64_t *machine_deferred_chain(const struct machine *machine, int32_t tid, uint64_t cookie,
                                       size_t *count);
/* The object's latest executable mapping, or NULL. */
const struct mapping *machine_code_mapping(const struct machine *machine,
                                           const struct object *object);
/* Every thread, by tid, for the caller to free. */
struct task *machine_tasks(const struct machine *machine, size_t *count);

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
