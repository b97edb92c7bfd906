/* Each turn that a thread had on a CPU, as the switch that ends it passes. The waiting model says
 * when it became ready and when it ran; the idle tasks, which it lacks, follow from the switches.
 */
#pragma once

#include "model/waiting/waits.h"

/* Zero stands for a time that is not known. */
struct turn {
    uint64_t start, end;
    uint64_t waited;           /* since its last turn, with the delay */
    uint64_t delay;            /* while it was ready */
    uint64_t before_migration; /* the part of the delay that it spent on another CPU's queue */
    char waited_in;            /* the state that it left its last turn in, as a letter */
};

struct turn_sums {
    uint64_t count, total, shortest, longest;
    double squares;
    uint64_t sleeping, on_disk, preempted, delay;
};

/* A thread, or a CPU's idle task. */
struct runner {
    const struct life *life; /* or NULL */
    int32_t pid, tid, parent;
    char *label; /* escaped */
    uint64_t left_at, migrated_at, migrations;
    char left_in;
    struct turn_sums sums;
};

struct cpu_history {
    struct runner idle;
    uint64_t switched_at;
    int32_t switched_to;
    struct runner *before_idle; /* or NULL */
    uint32_t stack_before_idle; /* the caller's own */
};

struct turns {
    const struct waits *waits;
    struct intern_table tids;
    VEC(struct tid_history) by_tid;
    uint32_t *next_lives; /* by life: the next with the same tid, or NO_ID */
    VEC(struct runner *) threads;
    VEC(struct cpu_history *) cpus;
};

void turns_init(struct turns *turns, const struct waits *waits);
void turns_deinit(struct turns *turns);
struct cpu_history *turns_cpu(struct turns *turns, uint16_t cpu);
/* Times must not go back. */
struct runner *turns_thread(struct turns *turns, int32_t tid, uint64_t time);
/* RUNNER leaves CPU in STATE, to the thread NEXT. */
struct turn turns_end(struct runner *runner, struct cpu_history *cpu, uint64_t time, char state,
                      int32_t next);
void turn_sums_add(struct turn_sums *sums, const struct turn *turn);
