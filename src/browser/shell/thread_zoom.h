/* The zoom to a thread. */
#pragma once

#include "browser/kit/view.h"

/* Zooms to the thread of the row's samples; where there are several, asks which. */
void zoom_to_thread(struct view *view);
