/* A recording's dealings with Python, Node, the JVM and .NET: it has them describe their code,
 * follows their processes, and gathers what they write into the side folder. If we are killed, an
 * heir does the rest. */
#pragma once

#include "record/runtimes/jvm_attach.h"
#include "record/runtimes/runtime_files.h"
#include "record/system/heir.h"
#include "record/system/outputs.h"
#include "record/system/request.h"

struct runtime_support {
    struct runtime_settings settings; /* nothing is added if it is not wanted */
    struct runtime_processes processes;

    /* Private. */
    const struct outputs *outputs;
    bool records_others;
    struct runtime_files files;
    struct jvm_attachments jvms;
    struct heir heir;
    pid_t perf; /* in the heir: 0 once the recording has been seen to */
};

/* Just before perf starts. It must not move. Zeroed, it does nothing. */
void runtime_support_init(struct runtime_support *support, const struct record_request *request,
                          const struct outputs *outputs);
void runtime_support_note_perf(struct runtime_support *support, pid_t perf);
/* Takes what a function of record/runtimes/runtime_processes.h gave. */
void runtime_support_note(struct runtime_support *support, const struct runtime_process *process);
/* While perf records. Returns when to call it again. */
uint64_t runtime_support_tend(struct runtime_support *support);
/* After outputs_collect. WAS_BLIND: not all of the processes' doings were noted. */
void runtime_support_gather(struct runtime_support *support, bool was_blind);
/* Into the side folder of the recording at PATH. */
bool runtime_support_save(const struct runtime_support *support, const char *path,
                          struct error *error);
/* Where there is no side folder: leaves what was gathered, and says where. */
void runtime_support_leave(struct runtime_support *support);
void runtime_support_deinit(struct runtime_support *support);
