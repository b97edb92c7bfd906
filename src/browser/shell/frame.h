/* Puts a frame together: the tabs, the title, the timeline, the view, a dialog and the last line.
 */
#pragma once

#include "browser/shell/explorer.h"

void explorer_draw(void *context, struct canvas screen);
void explorer_draw_chore(void *explorer, struct canvas row, const struct task_progress *progress);
void line_add_progress(struct line *line, const struct task_progress *progress, int bar_width);
