/* Loads the profile behind the explorer: first a preview if it is large. */
#pragma once

#include "browser/shell/explorer.h"

void explorer_start_loading(struct explorer *explorer);
/* Destroys the views and the profile. */
void explorer_stop_loading(struct explorer *explorer);
/* Takes LOADED over, and shows it as soon as nothing is in the way. */
void explorer_take_arrival(struct explorer *explorer, struct loaded_profile *loaded);
/* False if there is none, or it has to wait. */
bool explorer_adopt_arrival(struct explorer *explorer);
void loaded_profile_deinit(struct loaded_profile *loaded);
void explorer_resume_loading(struct explorer *explorer);
