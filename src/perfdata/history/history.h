/* The latest records of a recording that goes on. The oldest go when a limit is reached, and only
 * what later ones need of them is carried over. One thread at a time uses a history. */
#pragma once

#include "perfdata/history/cut.h"

struct history_limits {
    uint64_t window, length; /* nanoseconds */
    uint64_t size;           /* bytes */
};

/* Since the recording began. */
struct history_tally {
    uint64_t samples, lost_records;
    uint64_t first_time, last_time; /* both 0 until a record has one */
    uint64_t kept_since;            /* 0 while nothing has been dropped */
    bool has_dropped, is_full;      /* the latter: the size was what made it drop */
    bool command_has_exited;        /* the first process that was seen to exec */
};

enum history_part { HISTORY_WINDOW, HISTORY_WHOLE };

struct history;

/* DESCRIBED has the byte order and no events yet; the history takes it over. */
struct history *history_create(struct recording *described, struct history_limits limits);
void history_destroy(struct history *history);

/* Takes any record but a compressed one. PAYLOAD more bytes follow its own. */
bool history_add(struct history *history, const struct record *record, size_t payload,
                 struct error *error);
/* Time has passed without a record. */
void history_note_time(struct history *history, uint64_t time);
/* After each run of records: writes them out, and keeps to the limits. */
bool history_settle(struct history *history, struct error *error);
/* The bytes that it takes, on disk and in memory. */
uint64_t history_weight(const struct history *history);
void history_allow_size(struct history *history, uint64_t size);

/* The window will hold nothing from TIME or before. */
void history_restart_window(struct history *history, uint64_t time);
struct cut *history_cut(struct history *history, enum history_part part, struct error *error);
const struct history_tally *history_tally(const struct history *history);
