/* The explorer's one entry point, for the commands. */
#pragma once

#include "browser/kit/request.h"

/* Whether to explore and not print, when no flag says: standard output is a terminal. */
bool explorer_is_wanted(void);
/* Runs until the user quits. On failure the terminal is restored and ERROR says why. */
bool explore(const struct explore_request *request, struct error *error);
