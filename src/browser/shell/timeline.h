/* The strip of activity above every view. Opened, it has a lane for the selected function and for
 * each thread or CPU, and its keys move a range of time that the views follow. */
#pragma once

#include "browser/kit/scene.h"
#include "browser/kit/view.h"
#include "model/time/activity.h"

struct explorer;

/* Nanoseconds from the first sample. */
struct time_window {
    uint64_t start, end;
};

struct timeline {
    struct explorer *explorer;
    struct activity activity;
    struct activity_query *asked; /* what `activity` is, or will be, the answer to */
    bool is_open, is_dragging;
    enum lane_kind lanes;
    size_t first_lane, shown_lanes;
    bool has_step; /* Esc can undo the present change already */
    int drag_start;
    struct rect area; /* of the bins, as last drawn */
};

struct timeline *timeline_create(struct explorer *explorer);
void timeline_destroy(struct timeline *timeline);
/* The profile is about to go. */
void timeline_forget(struct timeline *timeline);

static inline bool timeline_is_open(const struct timeline *timeline)
{
    return timeline->is_open;
}

/* Takes its rows off the top of CANVAS, and asks for new bins if it needs them. */
void timeline_draw(struct timeline *timeline, struct canvas *canvas);
/* Asks for the bins ahead of the next frame, so that keys typed ahead find them. */
void timeline_prepare(struct timeline *timeline);
void timeline_print(struct timeline *timeline, FILE *stream);
/* What the time filters cover, from the first to the last. False if there is none. */
bool timeline_window(const struct timeline *timeline, struct time_window *window);
