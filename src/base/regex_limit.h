/* regcomp copies what is repeated, so a short pattern such as `a++++++++++++++++++++++++` or
 * `(a{999}){999}` takes gigabytes. Ask here before compiling what a user typed. */
#pragma once

#include <stdbool.h>

/* Whether an extended regular expression stays small once its repetitions are written out. */
bool regex_is_affordable(const char *pattern);
