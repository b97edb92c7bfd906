/* What --own-code has charged to each function, by the library calls behind it. */
#pragma once

#include "model/stacks/call_forest.h"

/* A root is a function of the user's, or a library's row, and holds its Self cost. Below it lie the
 * frames that were taken out. A runtime's machinery is left out where it only leads to a function
 * of the language. The series must name its event. NULL if cancelled. */
struct call_forest *library_calls_create(const struct selection *selection, struct series series,
                                         struct job *job);
