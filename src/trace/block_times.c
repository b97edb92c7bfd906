#include "trace/block_times.h"

#include "base/intern.h"

/* With more blocks than this between two counts, their share of the cycles says nothing. */
enum { MAX_UNTIMED_BLOCKS = 4096 };

struct block_key {
    const struct block *first, *last;
};

struct block_sum {
    uint64_t count;
    double cycles;
};

struct block_run {
    uint32_t id;
    uint32_t untimed; /* those of its instructions that no count has covered yet */
    double cycles;
};

struct queue_times {
    const struct block *first; /* of the run under way; NULL if it did not start at a target */
    bool at_target;
    struct block_run current;
    VEC(struct block_run) waiting; /* for the next count */
    uint64_t untimed;
};

struct block_times {
    struct queue_times *queues;
    size_t queue_count;
    struct intern_table keys;
    VEC(struct block_sum) sums;
    VEC(struct source_block) finished;
};

struct block_times *block_times_create(size_t queue_count)
{
    struct block_times *times = NEW(struct block_times, 1);
    times->queues = NEW(struct queue_times, queue_count);
    times->queue_count = queue_count;
    return times;
}

void block_times_destroy(struct block_times *times)
{
    if (!times)
        return;
    for (size_t i = 0; i < times->queue_count; i++)
        vec_deinit(&times->queues[i].waiting);
    free(times->queues);
    intern_deinit(&times->keys);
    vec_deinit(&times->sums);
    vec_deinit(&times->finished);
    free(times);
}

static void end_run(struct block_times *times, struct queue_times *queue, const struct step *branch)
{
    if (queue->first && branch->run && queue->first->object == branch->block->object) {
        struct block_key key = {queue->first, branch->block};
        queue->current.id = intern(&times->keys, &key, sizeof key);
        if (queue->current.id == times->sums.count)
            vec_push(&times->sums, (struct block_sum){0});
        if (queue->waiting.count < MAX_UNTIMED_BLOCKS)
            vec_push(&queue->waiting, queue->current);
    }
    queue->current = (struct block_run){0};
    queue->first = NULL;
    queue->at_target = !(branch->flags & IP_FLAG_TRACE_BEGIN);
}

static void share_out(struct block_times *times, struct queue_times *queue, uint32_t cycles)
{
    double each = queue->untimed ? cycles / (double)queue->untimed : 0;
    if (queue->waiting.count == MAX_UNTIMED_BLOCKS)
        queue->waiting.count = 0;
    vec_each (run, &queue->waiting) {
        times->sums.items[run->id].count++;
        times->sums.items[run->id].cycles += run->cycles + each * run->untimed;
    }
    queue->current.cycles += each * queue->current.untimed;
    queue->waiting.count = queue->untimed = queue->current.untimed = 0;
}

void block_times_add(struct block_times *times, uint32_t number, const struct step *step)
{
    struct queue_times *queue = &times->queues[number];
    if (step->kind == STEP_ERROR) {
        *queue = (struct queue_times){.waiting = queue->waiting};
        queue->waiting.count = 0;
        return;
    }
    if (step->run && queue->at_target) {
        queue->first = step->block;
        queue->at_target = false;
    }
    queue->current.untimed += step->run;
    queue->untimed += step->run;
    if (step->kind == STEP_BRANCH)
        end_run(times, queue, step);
    if (step->cycles)
        share_out(times, queue, step->cycles);
}

const struct source_block *block_times_finish(struct block_times *times, size_t *count)
{
    times->finished.count = 0;
    for (uint32_t id = 0; id < times->keys.count; id++) {
        const struct block_key *key = (const struct block_key *)times->keys.keys + id;
        const struct block_sum *sum = &times->sums.items[id];
        if (sum->count)
            vec_push(
                &times->finished,
                (struct source_block){key->first->object, key->first->offset,
                                      key->last->offset + key->last->size - key->last->last_length,
                                      sum->count, (uint64_t)(sum->cycles + 0.5)});
    }
    *count = times->finished.count;
    return times->finished.items;
}
