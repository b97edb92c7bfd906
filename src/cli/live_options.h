/* The flags of a recording that goes on. */
#pragma once

#include "base/options.h"
#include "perfdata/history/feed.h"

struct record_request;

/* `top`'s perf, which is started once the explorer is up. */
struct top_run {
    const struct record_request *request;
    struct recorder *recorder; /* NULL until then */
};

struct live_settings {
    enum choice follows;
    struct history_limits limits;
    struct top_run *top; /* or NULL; with it, the one input is only a name */
};

extern const struct option_spec live_rows[];
