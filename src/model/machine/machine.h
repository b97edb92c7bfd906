/* The recorded machine's threads, names and address spaces, at any moment. It is built by applying
 * the records that are not samples, in order; once that is done any thread may ask. */
#pragma once

#include "model/machine/thread_state.h"

struct machine;
struct objects;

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
