/* What `perfdrill record` keeps beside a recording because perf.data cannot hold it. It lies in the
 * folder RECORDING.side, whose file `run` names the recording that it belongs to. All times are by
 * the recording's clock. It never changes once read, and no text in it is escaped. */
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "perfdata/sample.h"

/* A process's arguments, after an exec or when perf attached to it. */
struct side_command {
    int32_t pid;
    uint32_t size;
    uint64_t time;     /* of the exec; 0 if that came before the recording */
    const char *words; /* SIZE bytes, in which each word ends with a NUL */
};

/* A thread as /proc showed it at one time. A thread that stays in one wait is not shown again. */
struct side_snapshot {
    int32_t pid, tid;
    uint64_t time;
    char state;              /* /proc's letter: R, S, D, T... */
    int32_t system_call;     /* -1 if it is in none, or that is unknown */
    struct sample_regs regs; /* none, or the stack and instruction pointers, or all */
    const uint8_t *stack;    /* from the stack pointer up, in the recording's byte order */
    uint32_t stack_size, stack_requested;
};

/* What was asked for and could not be recorded. */
enum side_lack {
    LACKS_SCHEDULER = 1 << 0,     /* no permission for its tracepoints; the stacks were polled */
    LACKS_THREAD_STACKS = 1 << 1, /* no permission to read a process's memory */
    LACKS_SPANS = 1 << 2,         /* no permission to add probes */
    LACKS_SYSTEM_CALLS = 1 << 3,  /* nor for their tracepoints */
};

struct side_lack_wording {
    enum side_lack lack;
    const char *label, *problem, *remedy;
};

/* Ended by a row without a label. */
extern const struct side_lack_wording side_lack_wordings[];

struct side_folder {
    char *path;
    /* From when to when perf was seen to record a running process. Both 0 for a command. */
    uint64_t start_time, end_time;
    uint32_t exit_status, fatal_signal; /* of a command that failed by itself */
    uint32_t lacks;                     /* enum side_lack */
    bool has_runtime_settings;          /* runtimes were asked to leave their maps and dumps here */
    VEC(struct side_command) commands;  /* by pid, then time */
    VEC(struct side_snapshot) snapshots; /* by tid, then time */
    VEC(const char *) spans;             /* the functions, as they were typed */

    /* Private. */
    char *bytes;
    VEC(uint64_t *) registers;
};

/* The folder of an open recording. NULL if it has none, and then TROUBLE is "" or says why the one
 * beside it cannot be used. FORCE is as in recording_options. */
struct side_folder *side_folder_read(const struct recording *recording, bool force,
                                     struct error *trouble);
/* One that is not on disk, from the notes that would follow its file's first. NULL if damaged. */
struct side_folder *side_folder_of_notes(const void *notes, size_t size);
void side_folder_destroy(struct side_folder *side);

/* These two take NULL for no folder, and give NULL if nothing was noted. */

/* What PID last executed by TIME. A child that only forked has none: ask for its parent's. */
const struct side_command *side_command_at(const struct side_folder *side, int32_t pid,
                                           uint64_t time);
/* TID's first snapshot from FIRST to LAST. */
const struct side_snapshot *side_snapshot_within(const struct side_folder *side, int32_t tid,
                                                 uint64_t first, uint64_t last);
