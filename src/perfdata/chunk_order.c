#include "perfdata/chunk_order.h"

static int compare_chunks(const void *a, const void *b)
{
    return moment_compare(chunk_start(*(const struct chunk *const *)a),
                          chunk_start(*(const struct chunk *const *)b));
}

void chunk_order_init(struct chunk_order *order, const struct chunk *chunks, size_t count)
{
    size_t leaves = 1;
    while (leaves < count)
        leaves *= 2;
    const struct chunk **sorted = NEW(const struct chunk *, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = &chunks[i];
    qsort(sorted, count, sizeof(const struct chunk *), compare_chunks);

    struct moment *ends = NEW(struct moment, 2 * leaves);
    for (size_t i = 0; i < count; i++)
        ends[leaves + i] = (struct moment){sorted[i]->latest, sorted[i]->locator + sorted[i]->size};
    for (size_t node = leaves - 1; node; node--)
        ends[node] = ends[2 * node + moment_before(ends[2 * node], ends[2 * node + 1])];
    *order = (struct chunk_order){sorted, count, leaves, ends};
}

void chunk_order_deinit(struct chunk_order *order)
{
    free(order->chunks);
    free(order->ends);
}

size_t chunk_order_find(const struct chunk_order *order, size_t rank, struct moment moment)
{
    if (rank >= order->count)
        return order->count;
    size_t node = order->leaves + rank;
    while (moment_before(order->ends[node], moment)) {
        while (node % 2)
            node /= 2;
        if (!node)
            return order->count;
        node++;
    }
    while (node < order->leaves)
        node = 2 * node + moment_before(order->ends[2 * node], moment);
    return node - order->leaves;
}
