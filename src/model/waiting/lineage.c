#include "model/waiting/lineage.h"

#define PROCESS_KEY (1ULL << 32)

static uint32_t *latest_for(struct lineage *lineage, uint64_t key)
{
    uint32_t id = intern_u64(&lineage->ids, key);
    return id < lineage->latest.count ? &lineage->latest.items[id]
                                      : vec_push(&lineage->latest, NO_ID);
}

uint32_t lineage_find(const struct lineage *lineage, int32_t tid)
{
    uint32_t id = intern_find_u64(&lineage->ids, (uint32_t)tid);
    return id == NO_ID ? NO_ID : lineage->latest.items[id];
}

uint32_t lineage_begin(struct lineage *lineage, int32_t pid, int32_t tid, uint32_t creator,
                       uint64_t time)
{
    uint32_t *process = latest_for(lineage, PROCESS_KEY | (uint32_t)pid);
    if (*process == NO_ID || !lineage->processes.items[*process].living) {
        *process = (uint32_t)lineage->processes.count;
        vec_push(&lineage->processes,
                 {.parent = creator == NO_ID ? NO_ID : lineage->process_of.items[creator],
                  .creator = creator});
    }
    vec_push(&lineage->process_of, *process);
    uint32_t comm = creator == NO_ID ? NO_ID : lineage->waits->lives.items[creator].comm;
    vec_push(&lineage->waits->lives, {pid, tid, creator, comm, time});
    uint32_t life = (uint32_t)lineage->waits->lives.count - 1;
    lineage_resume(lineage, life);
    return *latest_for(lineage, (uint32_t)tid) = life;
}

void lineage_resume(struct lineage *lineage, uint32_t life)
{
    struct process *process = &lineage->processes.items[lineage->process_of.items[life]];
    lineage->waits->lives.items[life].end = UINT64_MAX;
    process->living++;
    process->survivor ^= life;
}

void lineage_end(struct lineage *lineage, uint32_t life, uint64_t time)
{
    lineage->waits->lives.items[life].end = time;
    struct process *process = &lineage->processes.items[lineage->process_of.items[life]];
    process->survivor ^= life;
    process->last_thread = (struct ending){time, life};
    if (!--process->living && process->parent != NO_ID)
        lineage->processes.items[process->parent].last_child = process->last_thread;
}

void lineage_deinit(struct lineage *lineage)
{
    intern_deinit(&lineage->ids);
    vec_deinit(&lineage->latest);
    vec_deinit(&lineage->processes);
    vec_deinit(&lineage->process_of);
}
