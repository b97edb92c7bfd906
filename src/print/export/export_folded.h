/* Folded stacks: `comm;root;...;leaf PERIOD`. */
#pragma once

#include "print/export/export_stacks.h"

void export_folded(const struct stack_export *stacks, FILE *stream);
