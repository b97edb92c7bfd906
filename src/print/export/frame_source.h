/* Where a frame stands in its own function's source, and the label that says so. */
#pragma once

#include "model/profile/profile.h"

/* In a function that inlined the code, this is the call. Zeroed if it is not known. */
struct source_line frame_own_line(const struct frame *frame);
/* Zeroed without debug information. */
struct definition frame_definition(const struct frame *frame);
/* The function's label, and with a known LINE `label (file.c:12)`; not escaped. */
void frame_label(const struct profile *profile, const struct frame *frame, struct source_line line,
                 struct text *out);
