/* Choosing a range of time, by keys or by dragging. However often it moves, it is one step to undo.
 */
#pragma once

#include "browser/shell/timeline.h"

bool timeline_exists(struct view *view);
void timeline_open(struct view *view, int value);
void timeline_ask_range(struct view *view, int value);
bool timeline_take_mouse(struct timeline *timeline, struct mouse mouse);

extern const struct action_table timeline_actions;
