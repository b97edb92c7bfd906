/* Makes records of a pipe's bytes, however those are cut, and gives them to a history. Zeroed is
 * ready, but for the names and the limits. */
#pragma once

#include "perfdata/history/history.h"
#include "perfdata/inflate.h"
#include "perfdata/resume.h"

struct splitter {
    const char *path, *name;
    struct history_limits limits;
    struct history *history; /* once the pipe's header has come */
    struct text input;       /* append to it, and then call splitter_take */
    uint64_t position;       /* of its start in the pipe */
    struct gaps gaps;

    /* Private. */
    struct recording *described;
    struct inflater inflater;
    uint64_t damage; /* where the bytes began that are being passed over, or 0 */
};

/* False if nothing more can be made of this pipe, or if IS_ALL and it ends within a record. */
bool splitter_take(struct splitter *splitter, bool is_all, struct error *error);
void splitter_deinit(struct splitter *splitter);

enum pipe_start { START_UNFINISHED, START_OF_SAMPLES, START_OF_OTHER };

/* Whether these first bytes hold all the descriptions of a recording that can be followed. */
enum pipe_start judge_pipe_start(const struct text *bytes);
