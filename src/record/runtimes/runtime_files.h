/* The maps, dumps and logs that a process wrote because of record/runtimes/runtime_settings.h. A
 * file counts only if it bears the process's id, was written while that ran, looks like its
 * runtime's, and was not asked for by the process itself. */
#pragma once

#include "base/error.h"
#include "record/runtimes/runtime_processes.h"

struct runtime_files {
    setting_set added;
    struct timespec start;
    char *store;  /* the folder where they wait for the side folder; NULL to discard them */
    bool is_left; /* the store is to stay */
    int trouble;  /* the errno of a file that could not be kept, and was left */
};

/* Before the command starts. OUTPUT is the recording's path, or NULL if there will be none. */
void runtime_files_init(struct runtime_files *files, setting_set added, const char *output);
/* Moves those in its working folder out of its way. It can go on writing them. */
void runtime_files_take_early(struct runtime_files *files, const struct runtime_process *process);
/* Moves all of them into the store. */
void runtime_files_take(struct runtime_files *files, const struct runtime_process *process);
bool runtime_files_any(const struct runtime_files *files);
/* Adds what is in the store to FOLDER, which may be one of several. */
bool runtime_files_put(const struct runtime_files *files, const char *folder, struct error *error);
/* Removes the store. What is taken from then on is discarded. */
void runtime_files_deinit(struct runtime_files *files);
