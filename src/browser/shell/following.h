/* Keeps the explorer on a recording that goes on: chooses which part of its history to show, and
 * loads that again when it has changed, as often as is cheap. */
#pragma once

#include "browser/shell/explorer.h"
#include "perfdata/history/feed.h"

enum live_part { LIVE_NOTHING, LIVE_WINDOW, LIVE_HISTORY, LIVE_COMPARISON };

/* What a profile was made of. */
struct live_picture {
    enum live_part part;
    struct feed_status status;
    uint64_t length; /* of its time; in a comparison, of now */
    bool is_whole_file;
};

struct following {
    struct feed *feed;
    struct live_picture shown, arrived;
    struct cut *window; /* the last that was loaded */
    struct cut *before; /* NULL unless it is compared with */
    struct cut *frozen; /* the history as it was when the screen froze; NULL unless it is frozen */
    bool has_told_end, is_stale;
    char *saved_path; /* or NULL */

    int64_t due_ms;
    int64_t cpu_ms_at_start, cost_ms; /* of the last refresh */
    unsigned waits_seen;
};

/* Takes FEED over. */
void following_begin(struct explorer *explorer, struct feed *feed);
/* Once the profiles are gone. Takes NULL. */
void following_destroy(struct following *following);

/* For the loop. */
int explorer_follow(void *context);
/* Whether the profile that has arrived may be shown now. If it never will, it is dropped. */
bool following_admits_arrival(struct explorer *explorer);
/* The views have their first answers for it. */
void following_note_shown(struct explorer *explorer);
/* Whether the user has chosen a range of time, or is about to, which must then stand still. */
bool following_is_paused(const struct explorer *explorer);
