/* Gives a recording's records in the order of their moments, in bounded memory: from an open
 * recording, or live from a pipe as it arrives. */
#pragma once

#include "perfdata/recording.h"

enum ordered_step {
    ORDERED_SAMPLE,
    ORDERED_SIDEBAND,
    ORDERED_WAITING, /* live only: the next call may block, so flush the output now */
    ORDERED_END,
    ORDERED_FAILED,
};

/* The step says which member was filled. Its pointers last until the next step; those of a live
 * sideband record too, so copy what must stay. */
struct ordered_item {
    struct sample sample;
    struct sideband sideband;
    struct record record; /* either one's bytes */
};

struct ordered_cursor;

struct ordered_cursor *ordered_create(const struct recording *recording);
/* Gives only the records from FROM up to but not including UNTIL, reading only the chunks that
 * hold some. Threads can so share out a recording, each with a cursor of its own. */
void ordered_seek(struct ordered_cursor *cursor, struct moment from, struct moment until);
enum ordered_step ordered_next(struct ordered_cursor *cursor, struct ordered_item *item,
                               struct error *error);
/* The samples passed over so far because they are shorter than their fields. A live cursor says 0,
 * and notes them in its recording's damage at the end. */
uint64_t ordered_malformed(const struct ordered_cursor *cursor);
void ordered_destroy(struct ordered_cursor *cursor);

/* Whether PATH ("-" for standard input) is a pipe or socket, and so may be read live. */
bool ordered_can_stream(const char *path);
/* Reads up to the first record that is not part of the header, so that *RECORDING has its events
 * and features. It has no chunks and keeps no sideband; its counts and damage grow as the cursor
 * advances. Input in the file format, or with a hardware trace, cannot be streamed: it is opened
 * whole, and has both. Close the recording after destroying the cursor. */
struct ordered_cursor *ordered_create_live(const char *path, struct recording **recording,
                                           struct error *error);
