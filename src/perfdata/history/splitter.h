/* Makes records of a pipe's bytes, however those are cut, and gives them to a history. Zeroed is
 * ready, but for the names and the limits. */
#pragma once

#include "perfdata/history/history.h"
#include "perfdata/inflate.h"

struct splitter {
    const char *path, *name;
    struct history_limits limits;
    struct history *history; /* once the pipe's header has come */
    struct text input;       /* append to it, and then call splitter_take */

    /* Private. */
    struct recording *described;
    struct inflater inflater;
    uint64_t position;
};

/* False if nothing more can be made of this pipe. */
bool splitter_take(struct splitter *splitter, struct error *error);
/* At the pipe's end: false if that came within a record. */
bool splitter_finish(const struct splitter *splitter, struct error *error);
void splitter_deinit(struct splitter *splitter);

enum pipe_start { START_UNFINISHED, START_OF_SAMPLES, START_OF_OTHER };

/* Whether these first bytes hold all the descriptions of a recording that can be followed. */
enum pipe_start judge_pipe_start(const struct text *bytes);
