/* The keys that follow waiting from any view: to the wakers, to the critical path, and past the
 * idle threads. */
#pragma once

#include "browser/kit/browser.h"
#include "model/time/wait_summary.h"

extern const struct action_table wait_actions;

/* What the cursor of a view is on, for a query. */
struct cursor_waits {
    struct scene *scene;
    struct sample_origin origin;
    struct wait_question question;
    struct wait_summary summary; /* for the query to fill */
};

void cursor_waits_init(struct cursor_waits *waits, struct view *view);
void cursor_waits_deinit(struct cursor_waits *waits);
