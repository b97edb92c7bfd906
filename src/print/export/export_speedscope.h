/* speedscope's JSON: a profile for each thread, the costliest first, with its samples in the order
 * of their times. */
#pragma once

#include "print/export/export_stacks.h"

void export_speedscope(const struct stack_export *stacks, FILE *stream);
