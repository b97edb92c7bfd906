/* Starting the explorer on the settings' inputs. */
#pragma once

#include "browser/shell/explore.h"
#include "cli/settings.h"

/* REQUEST holds only what is particular to the command, such as a view, a function or a layout;
 * the loader, filters, configuration and the flags of SHARED_EXPLORER are filled in here. The
 * recordings are those in `settings->inputs`. Returns the exit status. */
int run_explorer(struct settings *settings, struct explore_request request);

/* For the table of shared flags. */
option_parser option_view; /* const struct view_class * */
void list_views(struct text *out);
