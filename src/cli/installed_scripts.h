/* `script report NAME` and `script --list`. Each script that came with perf has a shell wrapper,
 * which describes it and knows how it takes its arguments. These return an exit status. */
#pragma once

#include "cli/settings.h"

int installed_scripts_list(void);
/* Becomes the wrapper of ARGUMENTS[0], with this program standing in for perf. The COUNT words of
 * FLAGS go to `script` too. ARGUMENTS ends with NULL. */
int installed_script_run(const char *const *flags, size_t count, const char *const *arguments);
bool installed_script_exists(const char *name);
