/* Where the boxes of a flame graph lie, in whole cells. The root is at the top, and the costliest
 * child is on the left. */
#pragma once

#include "browser/kit/chains.h"

struct flame_box {
    const struct chain *chain;
    int x, width;
    double exact_x;
};

/* Boxes by depth, and then from the left. Zeroed is empty. */
struct flame_layout {
    VEC(struct flame_box) boxes;
    int width;
};

/* Loads every chain under ZOOM that would get a cell in WIDTH, so that laying out at that width or
 * less is quick. */
void flame_prepare(struct chains *chains, struct chain *zoom, int width, struct job *job);
/* ZOOM and its parents get the whole width. */
void flame_lay_out(struct flame_layout *layout, const struct chain *zoom, int width);
/* The index of CHAIN's box, or else of its nearest parent's. */
size_t flame_box_of(const struct flame_layout *layout, const struct chain *chain);
/* The box at DEPTH that covers column X, or NULL. */
const struct flame_box *flame_box_at(const struct flame_layout *layout, uint32_t depth, int x);
