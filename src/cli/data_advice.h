/* Warnings about a text answer that is split or filtered by data. */
#pragma once

#include "cli/settings.h"
#include "model/rows/plan.h"

/* Says why no value can be read, and where samples may lie after the access. */
void advise_on_data(struct settings *settings, const struct row_plan *plan,
                    struct profile *profile);
void advise_on_skid(const struct settings *settings, const struct profile *profile);
