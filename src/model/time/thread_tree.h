/* The selected threads under their creators, in order of start, each with its states over time. */
#pragma once

#include "model/time/chronicle.h"
#include "perfdata/side_folder.h"

struct time_spent {
    uint64_t in[WAIT_STATES];
    uint64_t on_path;
};

struct thread_row {
    const struct life *life;
    const struct side_command *command; /* what it executed, or NULL */
    uint32_t parent, depth;             /* a row, or NO_ID */
    bool is_last;                       /* of its parent's rows */
    struct time_spent total;
    int first_column, column_count; /* of its life */
    struct time_spent *cells;       /* for those */
};

/* Zeroed is empty. */
struct thread_tree {
    struct chronicle chronicle;
    struct columns columns;
    VEC(struct thread_row) rows; /* in pre-order */
    struct time_spent *cells;
};

void thread_tree_init(struct thread_tree *tree, const struct selection *selection,
                      struct series series, int column_count, struct job *job);
void thread_tree_deinit(struct thread_tree *tree);
