/* The first line: a tab for each view, and the recording's name. */
#pragma once

#include "browser/shell/explorer.h"

void explorer_draw_tabs(struct explorer *explorer, struct canvas canvas);
