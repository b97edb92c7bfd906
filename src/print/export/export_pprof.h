/* pprof's profile.proto, compressed with gzip. A name's index plus one is the id of both its
 * function and its location. The command is a label of the sample, and no frame. */
#pragma once

#include "print/export/export_stacks.h"

void export_pprof(const struct stack_export *stacks, FILE *stream);
