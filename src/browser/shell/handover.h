/* Carries what the user has done over to the next profile of a live recording. */
#pragma once

#include "browser/shell/explorer.h"

/* No query may be under way. Afterwards nothing but browser->profile leads to the old profile, and
 * the placeholder is on screen until explorer_create_views. */
void explorer_hand_over(struct explorer *explorer, struct profile *next);
/* For a view that was created anew, since its class cannot migrate. */
void explorer_restore_place(struct explorer *explorer, size_t tab);
