/* speedscope's JSON: one sampled profile, with each distinct stack once, weighed by period. */
#pragma once

#include "print/export/export_stacks.h"

void export_speedscope(const struct stack_export *stacks, FILE *stream);
