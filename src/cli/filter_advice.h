/* Says which filter leaves no sample or names nothing, and what was probably meant. */
#pragma once

#include "model/filter/selection.h"

/* Writes to standard error. */
void advise_on_filters(const struct selection *selection, struct job *job);
