/* The keys that work in every view. */
#pragma once

#include "browser/shell/explorer.h"

extern const struct action_table global_actions;
