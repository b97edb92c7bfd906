/* All views, in the order of their tabs.
 *
 * VIEW(x, help) gives the class `x_view` a tab, and the action `view-x` that keymaps/default binds.
 * A hint, its rank and its test from global_actions.c may follow.
 * TWIN(x, y) has `x_view` take turns with `y_view` on the tab and the key of that. */
#pragma once

#include "browser/kit/view.h"

// clang-format off
#define EACH_VIEW(VIEW, TWIN) \
    VIEW(report, "Report: where the cost lies") \
    VIEW(annotate, "Annotate: the function's code and source") \
    TWIN(call_trace, script) \
    VIEW(script, "Script: the function's samples, one by one") \
    VIEW(tree, "Tree: all callchains, merged") \
    VIEW(calls, "Calls: the function's callers and callees") \
    VIEW(flame, "Flame: all callchains as a flame graph") \
    VIEW(health, "Health: how far the data can be trusted") \
    TWIN(c2c, threads) \
    VIEW(threads, "Threads: who ran and who waited, over time", "threads", -1, offers_threads) \
    TWIN(chart, threads) \
    VIEW(spans, "Spans: how long calls took, and why", "spans", -1, offers_spans) \
    VIEW(types, "Types: which data and which fields cost most", "types", -1, offers_types) \
    /* the end */
// clang-format on

#define DECLARE_VIEW(name, ...) extern const struct view_class name##_view;
EACH_VIEW(DECLARE_VIEW, DECLARE_VIEW)

#define NUMBER_VIEW(name, ...) VIEW_##name,
enum { EACH_VIEW(NUMBER_VIEW, NUMBER_VIEW) VIEW_COUNT };
