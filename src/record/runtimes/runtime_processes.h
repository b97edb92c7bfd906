/* What is known of each process that the recorded command started, as far as it tells which maps
 * and dumps are ours. Zeroed is empty. */
#pragma once

#include "base/intern.h"
#include "record/runtimes/runtime_settings.h"

#include <sys/types.h>

/* Where the JVM of that id takes requests. */
#define JVM_SOCKET "/tmp/.java_pid%d"

struct runtime_process {
    pid_t pid;
    unsigned runtimes; /* a bit for each enum runtime whose binaries it mapped */
    setting_set asked; /* by itself */
    bool knows_asked;
    time_t end;      /* by when it had ended; 0 if it was not seen to */
    char *dump_path; /* the jitdump that it mapped, or NULL */
};

struct runtime_processes {
    VEC(struct runtime_process) all;
    struct intern_table pids;
};

/* Adds it if it is new. Valid until another is added. */
struct runtime_process *runtime_process(struct runtime_processes *processes, pid_t pid);
/* Each of these gives the process if that told something new of a runtime's, or else NULL. */
struct runtime_process *runtime_processes_fork(struct runtime_processes *processes, pid_t child,
                                               pid_t parent);
/* WORDS is its command line, as in /proc. */
struct runtime_process *runtime_processes_exec(struct runtime_processes *processes, pid_t pid,
                                               const struct text *words);
struct runtime_process *runtime_processes_map(struct runtime_processes *processes, pid_t pid,
                                              const char *path);
struct runtime_process *runtime_processes_exit(struct runtime_processes *processes, pid_t pid);
/* Learns the same from a finished recording, all of whose processes must be the command's. */
void runtime_processes_read(struct runtime_processes *processes, const char *recording_path);

bool runtime_process_is_running(const struct runtime_process *process);
void runtime_processes_deinit(struct runtime_processes *processes);
