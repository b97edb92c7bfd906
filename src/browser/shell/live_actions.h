/* The keys of a recording that goes on. */
#pragma once

#include "browser/kit/action.h"

extern const struct action_table live_actions;
