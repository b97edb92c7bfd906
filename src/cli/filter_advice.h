/* When filters leave no sample, says which one is at fault and what was probably meant. */
#pragma once

#include "model/filter/selection.h"

/* Writes to standard error, and only if the profile has samples and the selection has none. */
void advise_on_filters(const struct selection *selection, struct job *job);
/* Appends "; did you mean ..." if some functions' names hold NAME, without its parameters. */
void append_similar_functions(const struct profile *profile, const char *name, struct text *out);
