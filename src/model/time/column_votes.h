/* The time that each column of a flame chart has at each cell of a shape. Private to the model. */
#pragma once

#include "model/stacks/shape.h"
#include "model/time/flame_chart.h"

struct cell_time {
    uint32_t cell;
    uint64_t time;
    uint64_t start; /* of its first piece */
};

typedef VEC(struct cell_time) cell_times;

/* Gathers the chart's thread, or the path, and fills the chart's `time_in`. */
struct column_votes *column_votes_create(struct flame_chart *chart,
                                         const struct chronicle *chronicle,
                                         const struct shape *shape, struct job *job);
void column_votes_destroy(struct column_votes *votes);

/* In the order of the cells, for the caller to deinit. Any thread. */
cell_times column_votes_in(const struct column_votes *votes, int column);
