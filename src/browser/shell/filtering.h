/* The shared filters: changing them, undoing that, and making the scene that follows. */
#pragma once

#include "browser/shell/explorer.h"

/* For browser_push_filter. */
void explorer_push_filter(struct browser *browser, enum filter_kind kind, const char *value);
/* For browser_leap. */
bool explorer_leap(struct browser *browser, const struct leap *leap);
/* Call before changing the filters or the search, so that Esc can undo it. */
void explorer_remember_question(struct explorer *explorer);
/* Undoes the newest step, which must exist. */
void explorer_undo_step(struct explorer *explorer);
void explorer_drop_step(struct explorer *explorer, size_t index);
/* Asks for the scene of the present question. */
void explorer_refocus(struct explorer *explorer);
struct selection_request explorer_selection_request(const struct explorer *explorer,
                                                    const struct filters *filters);
void explorer_note_settled(struct explorer *explorer);
void explorer_cancel_queries(struct explorer *explorer);
