/* The states and stacks of waiting threads, read from /proc without stopping them. They stand in
 * where no switch was recorded with a stack: for a thread that slept before perf attached, and for
 * all waits without privileges. Zeroed but for SIDE is ready. */
#pragma once

#include "base/intern.h"
#include "record/side/side_writer.h"
#include "record/system/targets.h"

struct snapshots {
    struct side_writer *side;

    /* Private. */
    struct intern_table threads;
    VEC(uint64_t) noted_waits; /* by thread: how often it had left the CPU, plus one */
    uint64_t stack_bytes;
    struct text status, call;
    pid_list tids;
};

/* Notes every thread. MAY_STOP reads all registers of the sleeping ones; see stopped_thread.h. */
void snapshots_take_all(struct snapshots *snapshots, const target_list *targets, bool may_stop);
/* Notes the threads that are in a wait not noted yet, and drops the targets that are gone. Returns
 * when to call it again, or UINT64_MAX. */
uint64_t snapshots_poll(struct snapshots *snapshots, target_list *targets);
void snapshots_deinit(struct snapshots *snapshots);
