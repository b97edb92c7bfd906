/* What is to be recorded. */
#pragma once

#include "record/system/perf_words.h"
#include "symbols/objects/objects.h"

/* Where a perf without a terminal writes, and where it and its command print. */
struct perf_streams {
    int records, output;
};

struct record_request {
    const struct perf_words *given; /* perf's own flags, and the command */
    const struct symbol_options *symbols;
    const struct perf_streams *streams; /* NULL to record to a file */
    bool quiet, verbose;
    bool is_repeated; /* all was said before an earlier run */
    bool no_runtimes; /* leave the environment as it is */
    bool wall;
    /* These need WALL. */
    bool system_calls;
    bool stop_threads;        /* at attach, to read all their registers */
    const char *const *spans; /* FUNCTION, or FUNCTION@FILE */
    size_t span_count;
};

static inline const char *record_output(const struct record_request *request)
{
    const struct perf_flag *output = perf_words_find(request->given, "o", "output");
    if (request->streams)
        return "-";
    return output && output->value ? output->value : "perf.data";
}
