/* The tables of threads and their names. A row is added when it is first needed. */
#pragma once

#include "script/database/call_rows.h"

/* One name that a thread has had. */
struct comm_row {
    char *name; /* NULL until it is known */
    uint64_t since, id;
    bool is_of_exec;
};

struct thread_row {
    int32_t pid, tid;
    uint64_t id;
    VEC(struct comm_row) names; /* never empty; the latest last */
    size_t process_name;        /* the one of its last exec, or else its first own */
    struct call_stack calls;
};

/* Zeroed but for its sink is empty. */
struct thread_rows {
    struct row_sink *sink;
    struct intern_table tids;
    VEC(struct thread_row *) by_tid, all;
    uint64_t thread_count, comm_count, pair_count;
};

void thread_rows_deinit(struct thread_rows *rows);
/* Follows forks and names. */
void thread_rows_apply(struct thread_rows *rows, const struct sideband *record);
/* Adds the rows of the thread and of its process. *COMM is the id of the process's name. */
struct thread_row *thread_rows_add(struct thread_rows *rows, int32_t pid, int32_t tid,
                                   uint64_t *comm);
