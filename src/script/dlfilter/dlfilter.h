/* Runs a plugin written for `perf script --dlfilter`. */
#pragma once

#include "model/filter/filters.h"
#include "model/profile/sample_reader.h"

/* As the user gave them. They must outlive the plugin. */
struct dlfilter_request {
    const char *name;
    const char *const *arguments;
    size_t argument_count;
};

/* Finds, loads and starts the plugin. */
struct dlfilter *dlfilter_start(const struct dlfilter_request *request, struct error *error);
/* *KEPT comes in as the verdict of the filter flags, and leaves as the final one. */
bool dlfilter_judge(struct dlfilter *plugin, const struct full_sample *full, bool *kept,
                    struct error *error);
/* Stops and unloads it. ERROR may be NULL after an earlier failure. */
bool dlfilter_stop(struct dlfilter *plugin, struct error *error);

/* The file that NAME stands for, for dlopen; the caller frees it. */
char *dlfilter_find(const char *name);
/* Appends the text of --list-dlfilters. */
void dlfilter_list(bool verbose, struct text *out);
