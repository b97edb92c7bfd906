/* The Script view's work in the background: its list, its pane and its search. */
#pragma once

#include "browser/views/samples/script_view.h"

void listing_release(struct sample_listing *listing);
/* Asks for the samples of the browser's scene and origin, unless those are the ones on screen. */
void script_view_list(struct script_view *script);
/* Asks for the pane of the sample under the cursor. */
void script_view_describe(struct script_view *script);
/* Moves to the first match of the search, starting DISTANCE rows from the cursor. */
void script_view_search(struct script_view *script, bool forward, size_t distance);
/* Moves to the first sample from TIME on, or else the last. */
void script_view_go_to(struct script_view *script, uint64_t time);
