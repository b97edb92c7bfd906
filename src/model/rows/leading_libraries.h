/* Whether --own-code is worth offering. */
#pragma once

#include "model/filter/selection.h"

/* Whether libraries have more of the Self cost of the costliest functions than the user's code. It
 * reads no debug information that the series' rows would not. */
bool libraries_lead(const struct selection *selection, struct series series, struct job *job);
