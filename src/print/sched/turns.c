#include "print/sched/turns.h"

struct tid_history {
    uint32_t coming_life; /* or NO_ID */
    struct runner *present;
};

static struct tid_history *history_of(struct turns *turns, int32_t tid)
{
    uint32_t index = intern_u64(&turns->tids, (uint32_t)tid);
    return index < turns->by_tid.count ? &turns->by_tid.items[index]
                                       : vec_push(&turns->by_tid, {NO_ID});
}

void turns_init(struct turns *turns, const struct waits *waits)
{
    *turns = (struct turns){waits, .next_lives = NEW(uint32_t, waits->lives.count)};
    for (uint32_t life = waits->lives.count; life-- > 0;) {
        struct tid_history *history = history_of(turns, waits->lives.items[life].tid);
        turns->next_lives[life] = history->coming_life;
        history->coming_life = life;
    }
}

void turns_deinit(struct turns *turns)
{
    vec_each (thread, &turns->threads) {
        free((*thread)->label);
        free(*thread);
    }
    vec_each (cpu, &turns->cpus)
        free(*cpu);
    vec_deinit(&turns->threads);
    vec_deinit(&turns->cpus);
    vec_deinit(&turns->by_tid);
    intern_deinit(&turns->tids);
    free(turns->next_lives);
}

struct cpu_history *turns_cpu(struct turns *turns, uint16_t cpu)
{
    while (turns->cpus.count <= cpu)
        (*vec_push(&turns->cpus, NEW(struct cpu_history, 1)))->switched_to = -1;
    return turns->cpus.items[cpu];
}

struct runner *turns_thread(struct turns *turns, int32_t tid, uint64_t time)
{
    struct tid_history *history = history_of(turns, tid);
    const struct life *begun = NULL;
    while (history->coming_life != NO_ID &&
           ((!history->present && !begun) ||
            turns->waits->lives.items[history->coming_life].start <= time)) {
        begun = &turns->waits->lives.items[history->coming_life];
        history->coming_life = turns->next_lives[history->coming_life];
    }
    if (begun || !history->present) {
        history->present = *vec_push(&turns->threads, NEW(struct runner, 1));
        *history->present = (struct runner){begun, begun ? begun->pid : -1, tid, -1};
    }
    return history->present;
}

/* The stretch in which it ran until TIME, or until its exit just before. */
static const struct stretch *last_run(const struct runner *runner, uint64_t time)
{
    const struct life *life = runner->life;
    size_t count = life ? stretches_before(life->stretches.items, life->stretches.count, time) : 0;
    const struct stretch *run = count ? &life->stretches.items[count - 1] : NULL;
    return run && run->state == STATE_RUNNING && run->start >= runner->left_at ? run : NULL;
}

struct turn turns_end(struct runner *runner, struct cpu_history *cpu, uint64_t time, char state,
                      int32_t next)
{
    const struct stretch *run = last_run(runner, time);
    struct turn turn = {run                               ? run->start
                        : cpu->switched_to == runner->tid ? cpu->switched_at
                                                          : 0,
                        time, .waited_in = runner->left_in};
    uint64_t ready = runner->left_in == 'R' || !runner->tid ? runner->left_at : 0;
    if (run && run > runner->life->stretches.items && run[-1].state == STATE_QUEUED)
        ready = run[-1].start;
    if (runner->left_at && runner->left_at < turn.start)
        turn.waited = turn.start - runner->left_at;
    if (ready && ready < turn.start)
        turn.delay = turn.start - ready;
    if (turn.delay && ready < runner->migrated_at && runner->migrated_at < turn.start)
        turn.before_migration = runner->migrated_at - ready;
    turn.start = turn.start ?: time;
    runner->left_at = cpu->switched_at = time;
    runner->left_in = state;
    cpu->switched_to = next;
    return turn;
}

void turn_sums_add(struct turn_sums *sums, const struct turn *turn)
{
    uint64_t length = turn->end - turn->start;
    sums->shortest = sums->count++ ? MIN(sums->shortest, length) : length;
    sums->longest = MAX(sums->longest, length);
    sums->total += length;
    sums->squares += (double)length * (double)length;
    sums->delay += turn->delay;
    *(turn->waited_in == 'R'   ? &sums->preempted
      : turn->waited_in == 'D' ? &sums->on_disk
                               : &sums->sleeping) += turn->waited;
}
