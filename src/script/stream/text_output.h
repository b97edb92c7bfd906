/* Prints perf's text on standard output. Where lines do not depend on earlier ones, several threads
 * format slices of the recording's time, and take turns to write them. */
#pragma once

#include "model/health/health_tally.h"
#include "script/stream/event_files.h"
#include "script/stream/run.h"

/* The --show-*-events flags. */
struct shown_records {
    bool tasks, mmaps, switches, losses, namespaces, cgroups, bpf, text_pokes, deferred_chains;
};

struct text_request {
    const struct format_options *format;
    struct shown_records shown;
    struct tracepoints *tracepoints;
    struct job *job;
    struct event_files *files; /* take the samples in place of standard output; or NULL */
};

/* Adds what was doubtful about the samples to TALLY. */
bool text_output_run(const struct script_run *run, const struct text_request *request,
                     struct health_tally *tally, struct error *error);
