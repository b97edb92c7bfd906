/* Loads the profile behind the explorer: first a preview if it is large. */
#pragma once

#include "browser/shell/explorer.h"

void explorer_start_loading(struct explorer *explorer);
/* Destroys the views and the profile. */
void explorer_stop_loading(struct explorer *explorer);
void explorer_adopt_arrival(struct explorer *explorer);
void explorer_resume_loading(struct explorer *explorer);
