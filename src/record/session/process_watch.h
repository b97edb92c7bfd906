/* Notes the command line of each recorded process. The kernel tells of an exec through an event of
 * our own, which the same processes inherit as perf's, and /proc is read at once. A process that
 * ends before that keeps only its name. */
#pragma once

#include "base/string_pool.h"
#include "record/runtimes/runtime_support.h"
#include "record/side/side_writer.h"
#include "record/system/abilities.h"
#include "record/system/targets.h"

struct watch_request {
    const target_list *targets; /* none: whatever this thread starts from now on */
    bool lists_processes, lists_binaries;
    struct runtime_support *runtimes; /* is told what the processes do, unless NULL */
};

struct process_watch {
    int fd;                      /* to poll; -1 if nothing can be watched */
    pid_t ignored;               /* for the caller to set: perf itself */
    target_list processes;       /* if asked for: the targets, and those started since */
    struct string_pool binaries; /* if asked for: the files whose code was mapped */
    bool has_missed;             /* some of what happened */

    /* Private. */
    struct watch_request request;
    struct side_writer *side;
    size_t ring_size;
    VEC(struct perf_event_mmap_page *) rings;
    VEC(int) events;
    VEC(struct side_command) unread; /* execs whose arguments are not in place yet */
    struct text record, words;
};

void process_watch_init(struct process_watch *watch, struct watch_request request,
                        const struct abilities *can, struct side_writer *side);
/* Takes in what has happened. Returns when to call it again at the latest, or UINT64_MAX. */
uint64_t process_watch_tend(struct process_watch *watch);
/* Closes the events, and keeps the lists. */
void process_watch_stop(struct process_watch *watch);
void process_watch_deinit(struct process_watch *watch);
