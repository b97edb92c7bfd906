/* A flame graph that needs nothing else. It is whole without its script, which adds zooming and
 * searching; names reach that script only as the text of elements. */
#pragma once

#include "print/export/export_stacks.h"

void export_svg(const struct stack_export *stacks, FILE *stream);
