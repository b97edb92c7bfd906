/* A live recording's samples are loaded again and again, but unwound once: perfdata/history/dump.h.
 */
#pragma once

#include "base/text.h"
#include "model/machine/raw_stack.h"
#include "perfdata/sample.h"

/* For a sample with a memo. */
struct raw_stack stack_recall(const struct sample *sample);
/* For one with a dump and no memo. SCRATCH is the caller's, to be used again. */
void stack_remember(const struct sample *sample, struct raw_stack stack, struct text *scratch);
