/* --per-event-dump: a file for each event's samples, called INPUT.EVENT.dump. Zeroed is empty. */
#pragma once

#include "base/output_file.h"
#include "base/text.h"
#include "perfdata/recording.h"

struct event_files {
    VEC(struct event_file) list;
    VEC(uint32_t) by_event; /* events of one name share a file */
};

bool event_files_init(struct event_files *files, const struct recording *recording,
                      const char *input_path, struct error *error);
void event_files_write(struct event_files *files, const struct event *event, struct text *sample);
/* Unless QUIET, it says what each holds. */
bool event_files_commit(struct event_files *files, bool quiet, struct error *error);
void event_files_deinit(struct event_files *files);
