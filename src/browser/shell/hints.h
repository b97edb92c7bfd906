/* The last line: the most useful keys that fit, taken from the action tables. */
#pragma once

#include "browser/shell/explorer.h"

void explorer_draw_hints(struct explorer *explorer, struct canvas canvas);
