/* Reads the rows of a call trace at any position, decoding only the slice that holds it. One
 * reader serves one thread of ours. */
#pragma once

#include "trace/call_index.h"

enum call_row_kind {
    ROW_THREAD, /* the parent of a thread's outermost calls; its position is NO_POSITION */
    ROW_CALL,
    ROW_PAUSE, /* the thread was out of the trace's sight: in the kernel, or not running */
    ROW_ERROR,
};

struct call_row {
    enum call_row_kind kind;
    uint32_t thread; /* in the index */
    uint32_t depth;  /* 0 for a thread */
    uint64_t position, end_position, parent;
    uint64_t time, end_time;
    uint64_t address; /* what was called, or where the pause or error came */
    bool ended;       /* otherwise `end_time` is just the last that was seen of it */
    bool has_children, is_system_call;
    enum trace_error error;
};

struct call_reader *call_reader_create(const struct call_index *index);
void call_reader_destroy(struct call_reader *reader);

struct call_row call_row_of_thread(const struct call_index *index, uint32_t thread);
/* The thread's first row at or after POSITION, and its last one before it. False if there is none.
 */
bool call_reader_from(struct call_reader *reader, uint32_t thread, uint64_t position,
                      struct call_row *row);
bool call_reader_before(struct call_reader *reader, uint32_t thread, uint64_t position,
                        struct call_row *row);
/* ROW must not be a thread's. */
struct call_row call_reader_parent(struct call_reader *reader, const struct call_row *row);
/* A position a little before the thread's first row at or after TIME. */
uint64_t call_position_near(const struct call_index *index, uint32_t thread, uint64_t time);

/* Where the row's address lies. */
struct location call_row_locate(const struct call_index *index, const struct call_row *row);
struct thread_state call_row_thread(const struct call_index *index, const struct call_row *row);
