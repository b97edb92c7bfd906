#include "record/runtimes/runtime_processes.h"

#include "perfdata/recording.h"
#include "record/system/proc.h"
#include "symbols/jit/runtimes.h"

#include <fnmatch.h>

struct runtime_process *runtime_process(struct runtime_processes *processes, pid_t pid)
{
    uint32_t id = intern_u64(&processes->pids, (uint64_t)pid);
    if (id == processes->all.count)
        vec_push(&processes->all, {.pid = pid});
    return &processes->all.items[id];
}

/* Each CPU tells of its own events, so a child may be heard of before its fork. */
struct runtime_process *runtime_processes_fork(struct runtime_processes *processes, pid_t child,
                                               pid_t parent)
{
    struct runtime_process inherited = *runtime_process(processes, parent);
    struct runtime_process *process = runtime_process(processes, child);
    process->runtimes |= inherited.runtimes;
    process->asked = process->knows_asked ? process->asked : inherited.asked;
    process->end = 0;
    return process->runtimes ? process : NULL;
}

struct runtime_process *runtime_processes_exec(struct runtime_processes *processes, pid_t pid,
                                               const struct text *words)
{
    struct runtime_process *process = runtime_process(processes, pid);
    struct text environment = {0};
    if (!proc_read(&environment, "%d/environ", pid))
        text_clear(&environment);
    text_string(&environment); /* its last entry may lack an end */
    process->asked = runtime_settings_asked_by(words, &environment);
    process->knows_asked = true;
    process->end = 0;
    text_deinit(&environment);
    return process->runtimes ? process : NULL;
}

struct runtime_process *runtime_processes_map(struct runtime_processes *processes, pid_t pid,
                                              const char *path)
{
    struct runtime_process *process = runtime_process(processes, pid);
    if (!fnmatch("jit-[0-9]*.dump", basename(path), 0)) {
        free(process->dump_path);
        process->dump_path = xstrdup(path);
        return process;
    }
    enum runtime runtime = runtime_of_binary(path);
    if (!runtime || process->runtimes >> runtime & 1)
        return NULL;
    process->runtimes |= 1U << runtime;
    return process;
}

struct runtime_process *runtime_processes_exit(struct runtime_processes *processes, pid_t pid)
{
    struct runtime_process *process = runtime_process(processes, pid);
    process->end = time(NULL) + 1;
    return process->runtimes || process->dump_path ? process : NULL;
}

void runtime_processes_read(struct runtime_processes *processes, const char *recording_path)
{
    struct error ignored;
    struct recording *recording = recording_open(recording_path, NULL, NULL, &ignored);
    for (size_t i = 0; recording && i < recording->sideband_count; i++) {
        uint32_t type = recording_sideband_type(recording, i);
        if (type != RECORD_FORK && type != RECORD_MMAP && type != RECORD_MMAP2)
            continue;
        struct sideband record;
        recording_sideband(recording, i, &record);
        if (type == RECORD_FORK && record.task.pid != record.task.ppid)
            runtime_processes_fork(processes, record.task.pid, record.task.ppid);
        else if (type != RECORD_FORK && record.mmap.pid > 0)
            runtime_processes_map(processes, record.mmap.pid, record.mmap.path);
    }
    recording_close(recording);
}

bool runtime_process_is_running(const struct runtime_process *process)
{
    struct text status = {0};
    bool runs = !process->end && proc_read(&status, "%d/status", process->pid) &&
                *proc_status_field(text_string(&status), "State") != 'Z';
    text_deinit(&status);
    return runs;
}

void runtime_processes_deinit(struct runtime_processes *processes)
{
    vec_each (process, &processes->all)
        free(process->dump_path);
    vec_deinit(&processes->all);
    intern_deinit(&processes->pids);
}
