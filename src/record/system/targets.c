#include "record/system/targets.h"

void targets_find(const struct perf_words *given, target_list *targets)
{
    /* As in perf, -p overrides -t. */
    const struct perf_flag *processes = perf_words_find(given, "p", "pid");
    const struct perf_flag *flag = processes ?: perf_words_find(given, "t", "tid");
    struct text status = {0};
    for (const char *at = flag ? flag->value : NULL; at && *at; at += *at == ',') {
        pid_t id = (pid_t)strtol(at, NULL, 10);
        if (id > 0 && proc_read(&status, "%d/status", id))
            vec_push(targets,
                     {(pid_t)strtol(proc_status_field(text_string(&status), "Tgid"), NULL, 10),
                      processes ? 0 : id});
        at += strcspn(at, ",");
    }
    text_deinit(&status);
}

bool target_list_threads(struct target target, pid_list *threads)
{
    if (!target.tid)
        return proc_list_threads(target.pid, threads);
    vec_push(threads, target.tid);
    return true;
}
