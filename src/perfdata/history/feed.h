/* A recording as it arrives: from a pipe, from a file that is still being written, or from a perf
 * that we started. A thread of its own takes it into a history, whatever the screen does. Every
 * call is thread-safe. */
#pragma once

#include "perfdata/history/history.h"

/* What a perf of our own adds to its records. Any thread may call these. */
struct recorder {
    int records; /* the pipe, which stays the recorder's */
    /* The monotonic time up to which it has written, or 0 if that is not the samples' clock. */
    uint64_t (*time)(struct recorder *recorder);
    /* Gives CUT its side notes. Those before KEPT_SINCE will not be asked for again. */
    void (*add_notes)(struct recorder *recorder, struct cut *cut, uint64_t kept_since);
    bool (*save_notes)(const struct text *notes, const char *recording, struct error *error);
    /* Appends the latest of what perf and its command have printed. */
    void (*output)(struct recorder *recorder, struct text *out);
    bool (*has_ended)(struct recorder *recorder);
    /* After that: says how, in a few words. False if perf failed, and not its command. */
    bool (*describe_end)(struct recorder *recorder, const struct history_tally *tally,
                         struct text *out);
};

struct feed_options {
    struct history_limits limits; /* each 0 for the default */
    bool is_certain;              /* a pipe is live, however fast it comes or ends */
    bool force;                   /* as in recording_options */
};

struct feed_status {
    struct history_tally tally;
    struct history_limits limits;
    uint64_t version; /* changes with all the rest */
    bool has_ended, has_failed;
    bool has_more_room; /* than usual, as the pipe seems to be of a finished recording */
    bool is_whole_file; /* the file that was followed is finished, and can be opened */
    char ending[256];   /* why it ended; "" if the records just did */
};

struct feed;

/* A feed if more of the recording at PATH is to come, or else NULL. It watches a pipe for a moment,
 * and leaves what it read to recording_open. False if that fails. PATH must outlive the feed. */
bool feed_open(const char *path, const struct feed_options *options, struct feed **feed,
               struct job *job, struct error *error);
/* Waits until RECORDER has begun to write. Both it and NAME must outlive the feed. */
struct feed *feed_of_recorder(struct recorder *recorder, const char *name,
                              const struct feed_options *options, struct job *job,
                              struct error *error);
/* Takes NULL. No cut may outlive it. */
void feed_destroy(struct feed *feed);

/* NULL unless it has one. */
struct recorder *feed_recorder(const struct feed *feed);
/* Never waits for records to be taken in. */
struct feed_status feed_status(struct feed *feed);
/* Takes in what has come by now. */
void feed_catch_up(struct feed *feed);
/* STATUS, unless NULL, is set as of the cut. */
struct cut *feed_cut(struct feed *feed, enum history_part part, struct feed_status *status,
                     struct error *error);
void feed_restart_window(struct feed *feed, uint64_t time);
