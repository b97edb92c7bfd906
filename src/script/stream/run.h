/* The loop of `script`: streams an input through the filters into a consumer, which is the text
 * output or a Python script. */
#pragma once

#include "script/fields/format.h"
#include "script/records/record_dump.h"
#include "script/stream/stat_counts.h"

#include <signal.h>

struct dlfilter;

/* A consumer embeds this as its first member. A method that fails ends the run. */
struct consumer {
    bool (*sample)(struct consumer *consumer, const struct full_sample *full, struct error *error);
    bool (*sideband)(struct consumer *consumer, const struct sideband *record, struct error *error);
    bool (*round)(struct consumer *consumer, const struct stat_count *counters, size_t count,
                  uint64_t time, struct error *error);
    /* Called when the input makes us wait, and at the end. */
    bool (*flush)(struct consumer *consumer, struct error *error);
};

struct script_run {
    struct input *input;
    struct stack_options stacks; /* with the matcher of all filters */
    const struct moment *span;   /* the first moment, and the one after the last; or NULL for all */
    struct dlfilter *dlfilter;   /* started by the caller; or NULL */
    const volatile sig_atomic_t *stopped; /* ends the run early, without an error; or NULL */
    /* These need the whole of an input that is not live. */
    enum dump_order dump;
    bool shows_rounds;
    const char *graph_functions; /* between commas; or NULL */
};

bool script_run(const struct script_run *run, struct consumer *consumer, struct error *error);
