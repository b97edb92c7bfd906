/* The function with the most Self, found without making rows. */
#pragma once

#include "model/filter/selection.h"

/* NO_ID without samples. It looks at every bucket. */
function_id hottest_function(const struct selection *selection, struct series series);
