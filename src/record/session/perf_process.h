/* A running perf, which never outlives the thread that started it. There is one at a time. */
#pragma once

#include "base/error.h"
#include "record/system/request.h"

#include <stdint.h>
#include <sys/types.h>

/* The two pipes of perf's --control. */
struct perf_control {
    int commands, answers; /* our ends; -1 if there are none. Poll ANSWERS */
    int their_ends[2];
    char flag[48]; /* for perf's command line */
    bool awaits_answer;
};

#define PERF_CONTROL_NONE ((struct perf_control){-1, -1, {-1, -1}, "", false})

bool perf_control_init(struct perf_control *control, struct error *error);
/* perf answers once it is recording, and writes out what it has. Does nothing while an answer is
 * due. */
void perf_control_ping(struct perf_control *control);
/* Whether an answer has come. Does not wait. */
bool perf_control_take_answer(struct perf_control *control);
void perf_control_deinit(struct perf_control *control);

/* Runs the NULL-ended WORDS, with no signal blocked. It gets CONTROL's other ends. ENVIRONMENT
 * may be NULL for ours. With STREAMS it leads a session and a process group of its own. */
bool perf_process_start(const char *const *words, char *const *environment,
                        const struct perf_control *control, const struct perf_streams *streams,
                        pid_t *pid, struct error *error);
/* Whether it has ended, and with which STATUS of waitpid. Does not wait. */
bool perf_process_reap(int *status);
