/* The consumer that runs a Python script written for `perf script -s`. */
#pragma once

#include "script/stream/run.h"

struct python_request {
    const char *name; /* a path, or the name of one of perf's scripts */
    const char *const *arguments;
    size_t argument_count;
    const struct input *input;
    struct tracepoints *tracepoints;
    struct stack_options stacks;
    /* For perf_set_itrace_options, which works until the script has started. */
    bool (*set_itrace)(void *context, const char *letters);
    /* For perf_config_get: the value of a setting such as "report.children", or NULL. */
    const char *(*configured)(void *context, const char *name);
    void *context;
};

/* Runs the script's top level and its trace_begin. There can be only one in a process. */
struct consumer *python_script_start(const struct python_request *request, struct error *error);
/* Runs trace_end, unless ERROR is NULL because of an earlier failure, and shuts Python down. */
bool python_script_finish(struct consumer *script, struct error *error);
