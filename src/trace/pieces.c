#include "trace/pieces.h"

#include "base/thread.h"

/* One consumer cannot keep more helpers busy than this. */
enum { MAX_HELPERS = 7, PIECES_AHEAD_PER_HELPER = 3 };

enum piece_state { PIECE_UNTOUCHED, PIECE_DECODING, PIECE_DECODED };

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
    struct code_cache cache; /* the consumer's */
    pthread_t helpers[MAX_HELPERS];
    unsigned helper_count;

    pthread_mutex_t lock; /* of all below */
    pthread_cond_t has_room, has_decoded;
    bool closing;
    struct ranked_piece *by_time;
    size_t next_by_time;
    uint8_t *states;             /* by piece */
    struct open_piece **decoded; /* by piece, until it is asked for */
    size_t ahead, max_ahead;
    VEC(struct open_piece *) spares; /* keep their memory, which is costly to fault in */
};

static void decode_more(struct open_piece *open, struct code_cache *cache)
{
    /* On the stack, since neighbours in memory are being written by other threads. */
    step_list steps = open->steps;
    if (!flow_decode(open->flow, cache, &steps)) {
        flow_destroy(open->flow);
        open->flow = NULL;
    }
    open->steps = steps;
}

/* Called with the lock, which it lets go of meanwhile. */
static void decode_piece(struct piece_pool *pool, uint32_t piece, struct code_cache *cache)
{
    struct open_piece *open =
        pool->spares.count ? pool->spares.items[--pool->spares.count] : NEW(struct open_piece, 1);
    pool->states[piece] = PIECE_DECODING;
    pool->ahead++;
    pthread_mutex_unlock(&pool->lock);
    open->flow = flow_create(pool->context, &pool->context->queues.pieces.items[piece]);
    decode_more(open, cache);
    pthread_mutex_lock(&pool->lock);
    pool->states[piece] = PIECE_DECODED;
    pool->decoded[piece] = open;
    pthread_cond_signal(&pool->has_decoded);
}

/* Decodes the piece that will be needed soonest. False if there is none, or no room for it. */
static bool decode_ahead(struct piece_pool *pool, struct code_cache *cache)
{
    while (pool->ahead < pool->max_ahead &&
           pool->next_by_time < pool->context->queues.pieces.count) {
        uint32_t piece = pool->by_time[pool->next_by_time++].piece;
        if (pool->states[piece] == PIECE_UNTOUCHED) {
            decode_piece(pool, piece, cache);
            return true;
        }
    }
    return false;
}

static void *help(void *context)
{
    struct piece_pool *pool = context;
    struct code_cache *cache = NEW(struct code_cache, 1);
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing)
        if (!decode_ahead(pool, cache))
            pthread_cond_wait(&pool->has_room, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    free(cache);
    return NULL;
}

static void start_helpers(struct piece_pool *pool)
{
    size_t wanted = MIN(job_workers(pool->job) - 1, MAX_HELPERS);
    wanted = MIN(wanted, pool->context->queues.pieces.count / 2);
    pool->max_ahead = wanted * PIECES_AHEAD_PER_HELPER + 1;
    while (pool->helper_count < wanted &&
           thread_start(&pool->helpers[pool->helper_count], help, pool))
        pool->helper_count++;
}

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
    pool->context = context;
    pool->job = job;
    pool->by_time = NEW(struct ranked_piece, count);
    pool->states = NEW(uint8_t, count);
    pool->decoded = NEW(struct open_piece *, count);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->has_room, NULL);
    pthread_cond_init(&pool->has_decoded, NULL);
    for (uint32_t i = 0; i < count; i++) {
        const struct trace_piece *piece = &queues->pieces.items[i];
        pool->by_time[i].piece = i;
        pool->by_time[i].due = context->setup.timeless ? queues->list.items[piece->queue].exit
                                                       : (struct moment){.time = piece->tsc};
    }
    qsort(pool->by_time, count, sizeof *pool->by_time, compare_ranks);
    start_helpers(pool);
    return pool;
}

static void retire(struct piece_pool *pool, struct open_piece *open)
{
    if (!open)
        return;
    flow_destroy(open->flow);
    pthread_mutex_lock(&pool->lock);
    vec_push(&pool->spares, open);
    pthread_mutex_unlock(&pool->lock);
}

void piece_pool_destroy(struct piece_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->has_room);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->helper_count; i++)
        pthread_join(pool->helpers[i], NULL);

    for (size_t i = 0; i < pool->context->queues.pieces.count; i++)
        retire(pool, pool->decoded[i]);
    vec_each (spare, &pool->spares) {
        vec_deinit(&(*spare)->steps);
        free(*spare);
    }
    vec_deinit(&pool->spares);
    pthread_cond_destroy(&pool->has_room);
    pthread_cond_destroy(&pool->has_decoded);
    pthread_mutex_destroy(&pool->lock);
    free(pool->by_time);
    free(pool->states);
    free(pool->decoded);
    free(pool);
}

static struct open_piece *take_piece(struct piece_pool *pool, uint32_t piece)
{
    pthread_mutex_lock(&pool->lock);
    if (pool->states[piece] == PIECE_UNTOUCHED)
        decode_piece(pool, piece, &pool->cache);
    while (pool->states[piece] != PIECE_DECODED)
        if (!decode_ahead(pool, &pool->cache))
            pthread_cond_wait(&pool->has_decoded, &pool->lock);
    struct open_piece *open = pool->decoded[piece];
    pool->decoded[piece] = NULL;
    pool->ahead--;
    pthread_cond_signal(&pool->has_room);
    pthread_mutex_unlock(&pool->lock);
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
            decode_more(cursor->open, &pool->cache);
            continue;
        }
        cursor->piece += cursor->open != NULL;
        cursor->index = 0;
        step_cursor_close(cursor, pool);
        if (cursor->piece >= end_piece)
            return false;
        cursor->open = take_piece(pool, cursor->piece);
    } while (!cursor->open->steps.count);
    cursor->at = cursor->open->steps.items;
    cursor->end = cursor->at + cursor->open->steps.count;
    return true;
}
