/* Starting the explorer on the settings' inputs. */
#pragma once

#include "browser/shell/explore.h"
#include "cli/settings.h"

/* What --tui or --stdio say. Without them, whether standard output is a terminal and no flag was
 * given that only text can obey, such as --header. */
bool wants_explorer(const struct settings *settings, bool has_text_flags);
/* Explores `settings->inputs`, from the view called VIEW unless --view says otherwise; NULL is the
 * Report. Returns the exit status. */
int run_explorer(struct settings *settings, const char *view);

/* For the table of shared flags. */
option_parser option_view; /* const char * */
void list_views(struct text *out);
