/* The color of a function's box, in a flame graph or chart. */
#pragma once

#include "model/profile/profile.h"
#include "ui/role.h"

enum role flame_role(const struct profile *profile, function_id id);
