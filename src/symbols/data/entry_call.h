/* The call by which a frame's function was entered. Its caller may still know the arguments after
 * the function has overwritten them. */
#pragma once

#include "symbols/data/frame_walker.h"

/* NULL unless it is certain that no tail call came between. With IS_INDIRECT, it remains to check
 * that the call's target is the function. */
const struct described_call *entry_call(const struct live_frame *frame, struct live_frame *caller,
                                        bool *is_indirect);
