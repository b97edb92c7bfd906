/* The functions' Self, found without making rows. These look at every bucket. */
#pragma once

#include "model/filter/selection.h"

/* By function, for the caller to free. INLINES must have been loaded, and need the profile's lock.
 */
struct cost *self_costs(const struct selection *selection, struct series series, bool inlines);
/* NO_ID without samples. */
function_id hottest_function(const struct selection *selection, struct series series);
