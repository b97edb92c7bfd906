#include "script/database/thread_rows.h"

#include <stdio.h>

static struct thread_row *begin_thread(struct thread_rows *rows, int32_t pid, int32_t tid)
{
    struct thread_row *thread = *vec_push(&rows->all, NEW(struct thread_row, 1));
    *thread = (struct thread_row){pid, tid};
    vec_push(&thread->names, {tid ? NULL : xstrdup("swapper")});
    uint32_t index = intern_u64(&rows->tids, (uint32_t)tid);
    if (index == rows->by_tid.count)
        vec_push(&rows->by_tid, thread);
    return rows->by_tid.items[index] = thread;
}

static struct thread_row *find_thread(struct thread_rows *rows, int32_t pid, int32_t tid)
{
    uint32_t index = intern_find_u64(&rows->tids, (uint32_t)tid);
    struct thread_row *thread =
        index == NO_ID ? begin_thread(rows, pid, tid) : rows->by_tid.items[index];
    thread->pid = thread->pid < 0 ? pid : thread->pid;
    return thread;
}

static void rename_thread(struct thread_row *thread, const char *name, uint64_t time,
                          bool is_of_exec)
{
    const struct comm_row *first = thread->names.items;
    if (!first->name && !first->id)
        thread->names.count = 0;
    /* A process that was there before the recording has its first change of name for an exec. */
    else if (is_of_exec || (thread->names.count == 1 && !first->since && !first->is_of_exec &&
                            thread->pid == thread->tid))
        thread->process_name = thread->names.count;
    vec_push(&thread->names, {xstrdup(name), time, .is_of_exec = is_of_exec});
}

void thread_rows_apply(struct thread_rows *rows, const struct sideband *record)
{
    if (record->type == RECORD_COMM) {
        rename_thread(find_thread(rows, record->comm.pid, record->comm.tid), record->comm.name,
                      record->time, record->comm.exec);
    } else if (record->type == RECORD_FORK) {
        const char *name =
            vec_last(&find_thread(rows, record->task.ppid, record->task.ptid)->names)->name;
        struct thread_row *child = begin_thread(rows, record->task.pid, record->task.tid);
        if (name)
            rename_thread(child, name, record->time, false);
    }
}

/* These say whether the row is new. */
static bool add_thread(struct thread_rows *rows, struct thread_row *thread,
                       const struct thread_row *process)
{
    if (thread->id)
        return false;
    thread->id = ++rows->thread_count;
    ADD_ROW(rows->sink, "thread_table", NUMBER_CELL(thread->id), NUMBER_CELL(HOST_MACHINE),
            NUMBER_CELL(process->id), NUMBER_CELL(thread->pid), NUMBER_CELL(thread->tid));
    return true;
}

static bool add_comm(struct thread_rows *rows, struct comm_row *comm,
                     const struct thread_row *thread)
{
    char number[COMM_BUFFER_SIZE];
    if (comm->id)
        return false;
    comm->id = ++rows->comm_count;
    snprintf(number, sizeof number, ":%d", thread->tid);
    ADD_ROW(rows->sink, "comm_table", NUMBER_CELL(comm->id), TEXT_CELL(comm->name ?: number),
            NUMBER_CELL(thread->id), NUMBER_CELL(comm->since), NUMBER_CELL(comm->is_of_exec));
    return true;
}

static void add_pair(struct thread_rows *rows, const struct comm_row *comm,
                     const struct thread_row *thread)
{
    rows->pair_count++;
    ADD_ROW(rows->sink, "comm_thread_table", NUMBER_CELL(rows->pair_count), NUMBER_CELL(comm->id),
            NUMBER_CELL(thread->id));
}

struct thread_row *thread_rows_add(struct thread_rows *rows, int32_t pid, int32_t tid,
                                   uint64_t *comm)
{
    struct thread_row *thread = find_thread(rows, pid, tid);
    struct thread_row *process =
        thread->pid < 0 ? thread : find_thread(rows, thread->pid, thread->pid);
    struct comm_row *name = &process->names.items[process->process_name];
    add_thread(rows, process, process);
    if (add_comm(rows, name, process))
        add_pair(rows, name, process);
    if (add_thread(rows, thread, process))
        add_pair(rows, name, thread);
    add_comm(rows, vec_last(&thread->names), thread);
    *comm = name->id;
    return thread;
}

void thread_rows_deinit(struct thread_rows *rows)
{
    vec_each (thread, &rows->all) {
        vec_each (comm, &(*thread)->names)
            free(comm->name);
        vec_deinit(&(*thread)->names);
        free(*thread);
    }
    vec_deinit(&rows->all);
    vec_deinit(&rows->by_tid);
    intern_deinit(&rows->tids);
}
