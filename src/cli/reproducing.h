/* The command line that the explorer copies. It is printed from the tables that will parse it, so
 * it holds every flag that matters and none that its command lacks. */
#pragma once

#include "cli/settings.h"

/* Appends the command that opens the inputs of SETTINGS in the same way, and asks QUESTION. */
void command_for_question(const struct settings *settings, const struct question *question,
                          const struct annotate_options *listing, struct text *out);
