/* The plan of a question for the event on screen. */
#pragma once

#include "browser/kit/browser.h"
#include "model/rows/plan.h"

/* Whether the present event has what the column shows. */
bool report_offers_metric(const struct browser *browser, const struct metric *metric);
/* As row_plan_init. */
bool screen_plan_init(struct row_plan *plan, const struct question *question,
                      const struct browser *browser, struct error *error);
bool report_mode_is_possible(const struct browser *browser, enum row_mode mode);
