#include "record/runtimes/runtime_support.h"

#include "perfdata/side_format.h"
#include "record/side/side_writer.h"
#include "symbols/jit/runtimes.h"

#include <limits.h>
#include <poll.h>
#include <stdio.h>

enum { STEP_MS = 20 };

/* With no runtime and no path, it names perf; with no pid either, it says that we have gathered. */
struct note {
    struct runtime_process process;
    char dump_path[PATH_MAX];
};

static void take_files(struct runtime_support *support)
{
    vec_each (process, &support->processes.all)
        runtime_files_take(&support->files, process);
}

void runtime_support_gather(struct runtime_support *support, bool was_blind)
{
    if (!support->settings.added)
        return;
    vec_each (path, &support->outputs->written)
        if (was_blind && !support->records_others)
            runtime_processes_read(&support->processes, *path);
    jvm_attach_finish(&support->jvms);
    take_files(support);
}

bool runtime_support_save(const struct runtime_support *support, const char *path,
                          struct error *error)
{
    char *folder = xasprintf("%s" SIDE_SUFFIX, path);
    bool saved = runtime_files_put(&support->files, folder, error);
    free(folder);
    return saved;
}

void runtime_support_leave(struct runtime_support *support)
{
    if (!runtime_files_any(&support->files))
        return;
    complain("the runtimes' maps and dumps are in %s; move them beside the recording",
             support->files.store);
    support->files.is_left = true;
}

/* perf has finished the recording by itself. It gets a side folder only for the runtimes' files. */
static void finish_for_the_dead(struct runtime_support *support)
{
    while (runtime_process_is_running(&(struct runtime_process){.pid = support->perf}))
        poll(NULL, 0, STEP_MS);
    struct outputs outputs = *support->outputs;
    outputs_collect(&outputs);
    support->outputs = &outputs;
    runtime_support_gather(support, true);
    bool has_files = runtime_files_any(&support->files);
    if (has_files && outputs.made_old)
        side_folder_make_old(outputs.path);
    for (size_t i = 0; has_files && i < outputs.written.count; i++) {
        struct error error;
        struct recording *header =
            recording_open(outputs.written.items[i],
                           &(struct recording_options){.header_only = true}, NULL, &error);
        if (header && side_writer_save(&(struct side_writer){0}, header, &error))
            runtime_support_save(support, header->path, &error);
        recording_close(header);
    }
    support->outputs = NULL;
    runtime_files_deinit(&support->files);
}

static void inherit(void *context)
{
    struct runtime_support *support = context;
    if (support->perf)
        finish_for_the_dead(support);
}

static void take_note(void *context, const void *bytes, size_t size UNUSED)
{
    struct runtime_support *support = context;
    const struct note *note = bytes;
    if (!note->process.runtimes && !*note->dump_path) {
        support->perf = note->process.pid;
        return;
    }
    struct runtime_process *process = runtime_process(&support->processes, note->process.pid);
    free(process->dump_path);
    *process = note->process;
    process->dump_path = *note->dump_path ? xstrdup(note->dump_path) : NULL;
}

static void tell_heir(const struct runtime_support *support, const struct runtime_process *process)
{
    struct note note = {*process};
    snprintf(note.dump_path, sizeof note.dump_path, "%s", process->dump_path ?: "");
    heir_tell(support->heir, &note, offsetof(struct note, dump_path) + strlen(note.dump_path) + 1);
}

void runtime_support_init(struct runtime_support *support, const struct record_request *request,
                          const struct outputs *outputs)
{
    *support = (struct runtime_support){
        .outputs = outputs,
        .records_others = perf_words_find(request->given, "aCuG", "all-cpus cpu uid cgroup")};
    /* Beside a running process, the command only tells how long to record. */
    if (request->no_runtimes || !request->given->command ||
        perf_words_find(request->given, "pt", "pid tid"))
        return;
    runtime_settings_init(&support->settings);
    if (!support->settings.added)
        return;
    if (!request->quiet && !request->is_repeated)
        runtime_settings_announce(&support->settings);
    runtime_files_init(&support->files, support->settings.added,
                       strcmp(outputs->path, "-") ? outputs->path : NULL);
    support->heir = heir_start((struct heir_duties){take_note, inherit, support});
}

void runtime_support_note_perf(struct runtime_support *support, pid_t perf)
{
    tell_heir(support, &(struct runtime_process){.pid = perf});
}

void runtime_support_note(struct runtime_support *support, const struct runtime_process *process)
{
    if (!process)
        return;
    tell_heir(support, process);
    if (process->runtimes >> RUNTIME_JVM & 1 && support->settings.added >> JVM_DUMP & 1)
        jvm_attach_begin(&support->jvms, process->pid);
    if (process->knows_asked || process->end)
        runtime_files_take_early(&support->files, process);
}

uint64_t runtime_support_tend(struct runtime_support *support)
{
    return jvm_attach_tend(&support->jvms, &support->processes, support->settings.agents_folder);
}

void runtime_support_deinit(struct runtime_support *support)
{
    jvm_attach_finish(&support->jvms);
    if (support->settings.added) {
        bool was_read_in_place = !support->files.store;
        runtime_files_deinit(&support->files);
        if (was_read_in_place)
            take_files(support);
        runtime_support_note_perf(support, 0);
        heir_finish(support->heir);
    }
    runtime_processes_deinit(&support->processes);
    runtime_settings_deinit(&support->settings);
}
