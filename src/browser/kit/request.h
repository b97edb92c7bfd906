/* What a command asks of the explorer: how to load, and what to show first. */
#pragma once

#include "base/ini_file.h"
#include "model/filter/selection.h"
#include "model/profile/metric.h"
#include "model/rows/key_table.h"

struct view_class;
struct annotate_options;
struct contention_request;

struct loaded_profile {
    struct profile *profile;
    uint8_t *sample_mask; /* as in selection_request, or NULL; the explorer frees both */
};

/* How the Report view starts. Zeroed is the default. */
struct report_layout {
    const char *sort;          /* names of keys and metrics, as for --sort */
    const char *fields;        /* as for --fields */
    const char *symbol_filter; /* a regex */
    bool hierarchy, no_children, no_group;
    bool toward_callees;        /* a row unfolds to what it calls, and not to its callers */
    bool branches, no_branches; /* neither: rows of branches if the recording has them */
    bool memory;
};

struct explore_request {
    const char *title; /* the recording's name */
    /* Loads with stacks and samples, on a thread of its own. BYTE_LIMIT is for recording_options:
     * above 0 it asks for a preview, and another call follows if that came out partial. */
    bool (*load)(void *context, uint64_t byte_limit, struct loaded_profile *out, struct job *job,
                 struct error *error);
    uint64_t input_size; /* in bytes; 0 rules a preview out, as for a pipe or with a plugin */
    /* Optional: a key that sort_key_find does not know, such as a tracepoint field, or NULL. */
    const struct sort_key *(*find_key)(void *context, struct profile *profile, const char *name);
    void *context;
    unsigned workers;

    struct selection_request selection; /* its mask comes from `load` */
    bool is_diff;                       /* input 0 is the old recording and input 1 the new */
    bool diff_shares;
    bool relative;
    bool bottom_up; /* Tree and Flame start from the sampled functions */
    double percent_limit;
    const struct view_class *view; /* the first one; NULL for Report */
    const char *function;          /* the name of the one to select, or NULL */
    const char *event;             /* the name of the one to show, or NULL */
    struct report_layout report;
    const struct annotate_options *annotate;     /* NULL for the defaults */
    const struct contention_request *contention; /* from `c2c`, or NULL */

    /* For `y`: the command and the flags that open these inputs, ended by NULL, such as
     * {"report", "-i", "perf.data", "--symfs", "/mnt"}. The explorer adds filters and the rest. */
    const char *const *command;
    /* The [ui], [keys] and [colors] lines of the configuration. Other sections are refused. */
    const struct ini_entry *config;
    size_t config_count;
};
