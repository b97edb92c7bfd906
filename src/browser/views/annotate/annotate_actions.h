/* What the keys do in the Annotate view. */
#pragma once

#include "browser/views/annotate/annotate_view.h"

bool annotate_move(struct view *view, enum movement movement);
bool annotate_back(struct view *view);
