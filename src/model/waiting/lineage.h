/* Which life a thread id means at the present point of a replay, who made it, and who has ended. */
#pragma once

#include "model/waiting/waits.h"

struct ending {
    uint64_t time; /* 0 if there was none yet */
    uint32_t life;
};

struct process {
    uint32_t parent;  /* a process, or NO_ID */
    uint32_t creator; /* a life, or NO_ID */
    uint32_t living;
    uint32_t survivor; /* the living lives XORed together, and so the one life if it is alone */
    struct ending last_thread, last_child;
    uint64_t fault_time; /* that its ended threads ran in page faults */
};

struct lineage {
    struct waits *waits;
    struct intern_table ids; /* of threads and of processes */
    VEC(uint32_t) latest;    /* the life or process that each id means */
    VEC(struct process) processes;
    VEC(uint32_t) process_of; /* by life */
};

/* It may have ended. NO_ID if there was none. */
uint32_t lineage_find(const struct lineage *lineage, int32_t tid);
/* A new life, which ends at UINT64_MAX so far. CREATOR may be NO_ID. */
uint32_t lineage_begin(struct lineage *lineage, int32_t pid, int32_t tid, uint32_t creator,
                       uint64_t time);
void lineage_end(struct lineage *lineage, uint32_t life, uint64_t time);
/* Takes back a life's end. */
void lineage_resume(struct lineage *lineage, uint32_t life);
void lineage_deinit(struct lineage *lineage);

static inline struct process *lineage_process(const struct lineage *lineage, uint32_t life)
{
    return &lineage->processes.items[lineage->process_of.items[life]];
}
