#include "trace/pieces.h"

enum { MAX_PIECES_AHEAD = 32 };

struct open_piece {
    struct flow *flow; /* NULL once it has given its last steps */
    step_list steps;
};

struct ranked_piece {
    struct moment due;
    uint32_t piece;
};

struct piece_pool {
    const struct trace_context *context;
    struct job *job;
    struct code_cache *caches[MAX_WORKERS];
    struct ranked_piece *by_time;
    size_t next_by_time;
    bool *started;               /* by piece */
    struct open_piece **waiting; /* by piece: decoded, and not yet asked for */
    VEC(uint32_t) batch;
    size_t waiting_count;
    VEC(struct open_piece *) spares; /* keep their memory, which is costly to fault in */
};

static int compare_ranks(const void *left, const void *right)
{
    const struct ranked_piece *a = left, *b = right;
    return moment_compare(a->due, b->due) ?: COMPARE(a->piece, b->piece);
}

struct piece_pool *piece_pool_create(const struct trace_context *context, struct job *job)
{
    const struct trace_queues *queues = &context->queues;
    size_t count = queues->pieces.count;
    struct piece_pool *pool = NEW(struct piece_pool, 1);
    *pool = (struct piece_pool){.context = context,
                                .job = job,
                                .by_time = NEW(struct ranked_piece, count),
                                .started = NEW(bool, count),
                                .waiting = NEW(struct open_piece *, count)};
    for (uint32_t i = 0; i < count; i++) {
        const struct trace_piece *piece = &queues->pieces.items[i];
        pool->by_time[i].piece = i;
        pool->by_time[i].due = context->setup.timeless ? queues->list.items[piece->queue].exit
                                                       : (struct moment){.time = piece->tsc};
    }
    qsort(pool->by_time, count, sizeof *pool->by_time, compare_ranks);
    return pool;
}

static void retire(struct piece_pool *pool, struct open_piece *open)
{
    if (!open)
        return;
    flow_destroy(open->flow);
    vec_push(&pool->spares, open);
}

void piece_pool_destroy(struct piece_pool *pool)
{
    if (!pool)
        return;
    for (size_t i = 0; i < pool->context->queues.pieces.count; i++)
        retire(pool, pool->waiting[i]);
    vec_each (spare, &pool->spares) {
        vec_deinit(&(*spare)->steps);
        free(*spare);
    }
    for (size_t i = 0; i < MAX_WORKERS; i++)
        free(pool->caches[i]);
    vec_deinit(&pool->spares);
    vec_deinit(&pool->batch);
    free(pool->by_time);
    free(pool->started);
    free(pool->waiting);
    free(pool);
}

static void decode_more(struct piece_pool *pool, struct open_piece *open, unsigned worker)
{
    if (!pool->caches[worker])
        pool->caches[worker] = NEW(struct code_cache, 1);
    /* On the stack, since neighbours in memory are being written by other threads. */
    step_list steps = open->steps;
    if (!flow_decode(open->flow, pool->caches[worker], &steps)) {
        flow_destroy(open->flow);
        open->flow = NULL;
    }
    open->steps = steps;
}

static void decode_task(void *context, size_t index, unsigned worker)
{
    struct piece_pool *pool = context;
    decode_more(pool, pool->waiting[pool->batch.items[index]], worker);
}

static void add_to_batch(struct piece_pool *pool, uint32_t piece)
{
    if (pool->started[piece])
        return;
    struct open_piece *open =
        pool->spares.count ? pool->spares.items[--pool->spares.count] : NEW(struct open_piece, 1);
    open->flow = flow_create(pool->context, &pool->context->queues.pieces.items[piece]);
    pool->started[piece] = true;
    pool->waiting[piece] = open;
    pool->waiting_count++;
    vec_push(&pool->batch, piece);
}

static struct open_piece *take_piece(struct piece_pool *pool, uint32_t piece)
{
    const struct trace_queues *queues = &pool->context->queues;
    if (!pool->started[piece]) {
        unsigned workers = job_workers(pool->job);
        size_t wanted = workers == 1 ? 1 : MIN(2 * workers, MAX_PIECES_AHEAD);
        pool->batch.count = 0;
        add_to_batch(pool, piece);
        while (pool->waiting_count < wanted && pool->next_by_time < queues->pieces.count)
            add_to_batch(pool, pool->by_time[pool->next_by_time++].piece);
        if (!job_parallel(pool->job, pool->batch.count, decode_task, pool))
            return NULL;
    }
    struct open_piece *open = pool->waiting[piece];
    pool->waiting[piece] = NULL;
    pool->waiting_count--;
    job_advance(pool->job, 1);
    return open;
}

void step_cursor_close(struct step_cursor *cursor, struct piece_pool *pool)
{
    retire(pool, cursor->open);
    cursor->open = NULL;
}

bool step_cursor_refill(struct step_cursor *cursor, struct piece_pool *pool, uint32_t end_piece)
{
    do {
        if (job_cancelled(pool->job))
            return false;
        if (cursor->open && cursor->open->flow) {
            decode_more(pool, cursor->open, 0);
            continue;
        }
        cursor->piece += cursor->open != NULL;
        cursor->index = 0;
        step_cursor_close(cursor, pool);
        if (cursor->piece >= end_piece || !(cursor->open = take_piece(pool, cursor->piece)))
            return false;
    } while (!cursor->open->steps.count);
    cursor->at = cursor->open->steps.items;
    cursor->end = cursor->at + cursor->open->steps.count;
    return true;
}
