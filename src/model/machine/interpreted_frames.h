/* Names the methods that the JVM interprets. Each such frame holds a pointer into its method's
 * bytecodes, and our agent's jitdump says whose those are. */
#pragma once

#include "model/machine/full_sample.h"
#include "symbols/unwind/unwind.h"

/* The address of the bytecode that FRAME, which was unwound from VIEW, is executing: as it passes
 * for generated code. 0 if it is no frame of the interpreter's, or its method is not known. */
uint64_t interpreted_address(const struct full_sample *full, const struct unwind_sample *view,
                             const struct unwound_frame *frame);
