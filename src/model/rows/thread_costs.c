#include "model/rows/thread_costs.h"

static int by_cost(const void *left, const void *right)
{
    const struct thread_cost *a = left;
    const struct thread_cost *b = right;
    return COMPARE(b->period, a->period) ?: COMPARE(a->tid, b->tid);
}

thread_costs thread_costs_of(const struct selection *selection, struct series series,
                             const uint8_t *buckets)
{
    const struct profile *profile = selection->profile;
    struct cost *costs = NEW(struct cost, profile->context_count + 1);
    for (bucket_id id = 0; id < profile->bucket_count; id++)
        if (!buckets || buckets[id])
            cost_add(&costs[profile->buckets[id].context], selection_bucket_cost(selection, id));

    thread_costs threads = {0};
    struct intern_table tids = {0};
    for (context_id id = 0; id < profile->context_count; id++) {
        const struct context *context = &profile->contexts[id];
        if (!costs[id].samples || !series_has(series, context))
            continue;
        uint32_t index = intern_u64(&tids, (uint32_t)context->tid);
        if (index == threads.count)
            vec_push(&threads, {.tid = context->tid, .comm = context->comm});
        struct thread_cost *thread = &threads.items[index];
        thread->period += costs[id].period;
        if (costs[id].period > thread->comm_period) {
            thread->comm = context->comm;
            thread->comm_period = costs[id].period;
        }
    }
    intern_deinit(&tids);
    free(costs);
    vec_sort(&threads, by_cost);
    return threads;
}
