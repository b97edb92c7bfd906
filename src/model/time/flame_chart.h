/* One thread's stacks in time order, or those of the critical path. Each column shows the stack
 * that most of its time went to, and neighbours that agree form a box. */
#pragma once

#include "model/time/chronicle.h"

/* The top row is of threads. A wait ends in a box of its own, for the call that waited. */
struct chart_box {
    uint32_t depth;
    int x, width;
    function_id function;     /* NO_ID for a thread, and for a wait in no call */
    enum wait_state state;    /* running, but for a wait's own box */
    uint64_t in[WAIT_STATES]; /* its time within its columns */
    context_id context;       /* of the heaviest stack under it */
    uint64_t heaviest_time;
};

/* Zeroed is empty. */
struct flame_chart {
    struct columns columns;
    struct interval bounds; /* how far the axis could be widened */
    bool is_of_path, has_states;
    int32_t tid;                      /* otherwise the costliest selected thread */
    VEC(struct chart_box) boxes;      /* by depth, and then from the left */
    uint64_t (*time_in)[WAIT_STATES]; /* by column */
};

void flame_chart_init(struct flame_chart *chart, const struct selection *selection,
                      struct series series, int column_count, struct job *job);
void flame_chart_deinit(struct flame_chart *chart);

/* The deepest box down to DEPTH that covers column X, or NULL. */
const struct chart_box *chart_box_at(const struct flame_chart *chart, uint32_t depth, int x);
