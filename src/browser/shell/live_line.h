/* The line that says what part of a live recording is shown, what is kept and what was lost. */
#pragma once

#include "browser/shell/explorer.h"

/* Takes its row off the top of CANVAS, unless the recording is by now like any other. */
void explorer_draw_live_line(struct explorer *explorer, struct canvas *canvas);
