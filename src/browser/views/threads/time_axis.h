/* What Threads and Chart share: an axis of time, and the keys that zoom and pan it. They do that by
 * the time filter, so every other view follows. */
#pragma once

#include "browser/kit/browser.h"
#include "model/time/chronicle.h"

/* A view that names axis_actions starts with this. */
struct axis_view {
    struct view view;
    struct interval bounds; /* of the axis at its widest; zeroed until there is an answer */
    uint64_t focus;         /* the time that stays in place in a zoom; 0 for the middle */
    char *tid;              /* a thread that a zoom must keep to, or NULL */
};

extern const struct action_table axis_actions;

/* False if it is there already. */
bool axis_show(struct axis_view *view, struct interval wanted);
/* By half a screen. False at the end. */
bool axis_pan(struct axis_view *view, int direction);
/* The ticks and their times, a cell for each column. */
void line_add_axis(struct line *line, const struct profile *profile, struct columns columns);
