/* The flame graph of one event. */
#pragma once

#include "print/export/export_stacks.h"

void export_svg(const struct stack_export *stacks, FILE *stream);
