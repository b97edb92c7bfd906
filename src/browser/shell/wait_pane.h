/* Under the views of stacks, for a derived event: the states of the cursor's row, where it came
 * from, and who woke it. */
#pragma once

#include "browser/kit/browser.h"

/* Zeroed is empty. */
struct wait_pane {
    struct pane_query *asked, *shown;
    struct grid picture; /* it stays up until the next answer, also from one profile to the next */
};

/* Takes its rows off the bottom of CANVAS, if the view on screen has a use for it. */
struct canvas wait_pane_place(const struct browser *browser, struct canvas *canvas);
/* After the view, which settles the cursor. */
void wait_pane_draw(struct wait_pane *pane, struct browser *browser, struct canvas place);
/* Before the profile goes, once its queries have ended. */
void wait_pane_forget(struct wait_pane *pane);
void wait_pane_deinit(struct wait_pane *pane);
