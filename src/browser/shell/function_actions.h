/* The keys that act on the selected function, in every view that shows functions. */
#pragma once

#include "browser/shell/explorer.h"

extern const struct action_table function_actions;
