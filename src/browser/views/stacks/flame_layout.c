#include "browser/views/stacks/flame_layout.h"

#include <math.h>

static double cells_per_weight(const struct chain *zoom, int width)
{
    return chain_weight(zoom) ? width / (double)chain_weight(zoom) : 0;
}

/* A box that would mostly be rounding says nothing. */
static bool gets_a_cell(const struct chain *chain, double scale)
{
    return (double)chain_weight(chain) * scale >= 0.5;
}

void flame_prepare(struct chains *chains, struct chain *zoom, int width, struct job *job)
{
    double scale = cells_per_weight(zoom, width);
    VEC(struct chain *) waiting = {0};
    vec_push(&waiting, zoom);
    while (waiting.count && !job_cancelled(job)) {
        struct chain *chain = waiting.items[--waiting.count];
        chain_load(chains, chain);
        for (uint32_t i = 0; i < chain->child_count; i++)
            if (gets_a_cell(&chain->children[i], scale))
                vec_push(&waiting, &chain->children[i]);
    }
    vec_deinit(&waiting);
}

void flame_lay_out(struct flame_layout *layout, const struct chain *zoom, int width)
{
    double scale = cells_per_weight(zoom, width);
    layout->width = width;
    layout->boxes.count = 0;
    vec_reserve(&layout->boxes, zoom->depth + 1);
    layout->boxes.count = zoom->depth + 1;
    for (const struct chain *chain = zoom; chain; chain = chain->parent)
        layout->boxes.items[chain->depth] = (struct flame_box){chain, 0, width, 0};

    for (size_t next = zoom->depth; next < layout->boxes.count; next++) {
        const struct flame_box parent = layout->boxes.items[next];
        double start = parent.exact_x;
        for (uint32_t i = 0; i < parent.chain->child_count; i++) {
            const struct chain *child = &parent.chain->children[i];
            if (!gets_a_cell(child, scale))
                continue;
            double end = start + (double)chain_weight(child) * scale;
            int x = (int)lround(start);
            int right = MIN((int)lround(end), parent.x + parent.width);
            if (right > x)
                vec_push(&layout->boxes, {child, x, right - x, start});
            start = end;
        }
    }
}

size_t flame_box_of(const struct flame_layout *layout, const struct chain *chain)
{
    for (size_t i = layout->boxes.count; chain && i-- > 0;) {
        while (chain->depth > layout->boxes.items[i].chain->depth)
            chain = chain->parent;
        if (layout->boxes.items[i].chain == chain)
            return i;
    }
    return 0;
}

const struct flame_box *flame_box_at(const struct flame_layout *layout, uint32_t depth, int x)
{
    for (size_t low = 0, high = layout->boxes.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct flame_box *box = &layout->boxes.items[middle];
        int order = COMPARE(depth, box->chain->depth) ?: (x >= box->x + box->width) - (x < box->x);
        if (!order)
            return box;
        if (order > 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}
