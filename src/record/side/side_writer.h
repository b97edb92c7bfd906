/* Gathers the notes of perfdata/side_folder.h, by the monotonic clock, and puts them beside the
 * finished recording. Zeroed is empty. */
#pragma once

#include "base/text.h"
#include "perfdata/recording.h"
#include "perfdata/side_folder.h"

struct side_writer {
    struct text notes;
    /* As in struct side_folder. */
    uint64_t start_time, end_time;
    uint32_t exit_status, fatal_signal, lacks;
};

/* Notes that would take the file past its limit are left out. */
void side_write_span(struct side_writer *writer, const char *function);
void side_write_runtime_settings(struct side_writer *writer);
void side_write_command(struct side_writer *writer, const struct side_command *command);
void side_write_snapshot(struct side_writer *writer, const struct side_snapshot *snapshot);
/* Appends the note of the writer's fields to OUT. A later one replaces an earlier. */
void side_write_outcome(const struct side_writer *writer, struct text *out);

/* Makes RECORDING's folder, whole or not at all, in place of an earlier one. */
bool side_writer_save(const struct side_writer *writer, const struct recording *recording,
                      struct error *error);
/* Takes the folder of PATH along to PATH.old, where perf has moved that recording. */
void side_folder_make_old(const char *path);
void side_writer_deinit(struct side_writer *writer);
