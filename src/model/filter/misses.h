/* Finds the names in a filter that nothing in the profile has, which are mostly typing errors. */
#pragma once

#include "model/filter/selection.h"

/* FILTER is one of the selection's. If it has such names, appends a sentence, not escaped. */
bool selection_describe_misses(const struct selection *selection, const struct filter *filter,
                               struct job *job, struct text *out);
