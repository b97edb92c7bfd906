/* The running processes and threads that -p and -t name. */
#pragma once

#include "record/system/perf_words.h"
#include "record/system/proc.h"

struct target {
    pid_t pid;
    pid_t tid; /* 0 for all of its threads */
};

typedef VEC(struct target) target_list;

/* Appends those that exist; perf will complain of the others. */
void targets_find(const struct perf_words *given, target_list *targets);
/* Appends the target's threads. False if it is gone. */
bool target_list_threads(struct target target, pid_list *threads);
