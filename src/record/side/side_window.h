/* The notes of a side folder for the later part of a recording that goes on. */
#pragma once

#include "record/side/side_writer.h"

/* Appends the notes for the records from SINCE, which may be 0, to UNTIL. A thread's last snapshot
 * from before then stands for it at SINCE. */
void side_writer_window(const struct side_writer *writer, uint64_t since, uint64_t until,
                        struct text *out);
/* Drops the notes that no window from SINCE on needs. */
void side_writer_forget(struct side_writer *writer, uint64_t since);
