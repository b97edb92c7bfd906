/* The selected stacks with their costs, merged from the outermost caller down, after inlines and
 * the filters that change stacks. Nodes lie in pre-order: a node's first child is the next node,
 * and its next sibling is at its `end`. The order of siblings is arbitrary; a call tree sorts them.
 */
#pragma once

#include "model/filter/selection.h"

struct call_node {
    frame_id frame;  /* unless made by address, any frame of the node's function */
    uint32_t parent; /* NO_ID for a root */
    uint32_t end;    /* one past its last descendant */
    uint32_t row;    /* in a forest of hists, the index of the row that this frame counts for */
    struct cost self, total;
};

struct call_forest {
    struct profile *profile;
    struct call_node *nodes;
    uint32_t count;
    struct cost total;
};

/* One forest of all the series' samples, by function. The series must name its event. Stacks
 * that lack their outermost callers hang under one made-up root, and all under the
 * selection's roots. */
struct call_forest *call_forest_create(const struct selection *selection, struct series series,
                                       struct job *job);
void call_forest_destroy(struct call_forest *forest);
