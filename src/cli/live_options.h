/* The flags of a recording that goes on. */
#pragma once

#include "base/options.h"
#include "perfdata/history/feed.h"

struct live_settings {
    enum choice follows;
    struct history_limits limits;
    struct recorder *recorder; /* of `top`, whose one input is only a name; or NULL */
};

extern const struct option_spec live_rows[];
