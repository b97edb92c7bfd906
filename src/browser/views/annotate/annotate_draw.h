/* How the Annotate view looks: its title, its rows with their colours and arrow, and its notices.
 */
#pragma once

#include "browser/views/annotate/annotate_view.h"

void annotate_draw(struct view *view, struct canvas canvas);
void annotate_print(struct view *view, FILE *stream, struct job *job);
/* Where the search matches in TEXT, or NULL. A capital in it makes case matter. */
const char *annotate_find(const struct annotate_state *state, const char *text);
