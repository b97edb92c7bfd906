/* What a command asks of the explorer: how to load, and what to show first. */
#pragma once

#include "base/ini_file.h"
#include "model/profile/metric.h"
#include "model/rows/key_table.h"
#include "model/rows/question.h"

struct view_class;
struct annotate_options;
struct cut;
struct feed;

struct loaded_profile {
    struct profile *profile;
    uint8_t *sample_mask; /* as in selection_request, or NULL; the explorer frees both */
};

struct explore_request {
    const char *title; /* the recording's name */
    /* Loads with stacks and samples, on a thread of its own. BYTE_LIMIT is for recording_options:
     * above 0 it asks for a preview, and another call follows if that came out partial. */
    bool (*load)(void *context, uint64_t byte_limit, struct loaded_profile *out, struct job *job,
                 struct error *error);
    /* Optional, and before the first load: sets *FEED if more of the recording is to come. */
    bool (*follow)(void *context, struct feed **feed, struct job *job, struct error *error);
    /* Then this loads a cut of that feed, or two as the old and the new side of a diff. */
    bool (*load_cuts)(void *context, struct cut *const *cuts, size_t count,
                      struct loaded_profile *out, struct job *job, struct error *error);
    uint64_t input_size; /* in bytes; 0 rules a preview out, as for a pipe or with a plugin */
    /* Optional: a key that sort_key_find does not know, such as a tracepoint field, or NULL. */
    const struct sort_key *(*find_key)(void *context, struct profile *profile, const char *name);
    /* For `y`: appends the command that opens these inputs, or else PATH, and asks QUESTION. */
    void (*describe)(void *context, const char *path, const struct question *question,
                     const struct annotate_options *listing, struct text *command);
    void *context;
    unsigned workers;

    const struct question *question; /* the first one */
    const struct view_class *view;   /* the first one; NULL for Report */
    const struct annotate_options *annotate;
    /* The Report unfolds its top row if that is inlined, since its name does not say where it runs.
     */
    bool shows_hosts;

    /* The [ui], [keys] and [colors] lines of the configuration. Other sections are refused. */
    const struct ini_entry *config;
    size_t config_count;
};
