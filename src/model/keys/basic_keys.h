/* The sort keys that every profile has. */
#pragma once

#include "model/keys/sort_key.h"

/* Ended by a NULL name. */
extern const struct sort_key basic_keys[];

/* The symbol key's groups are function ids; the dso and comm keys' are string ids. */
extern const struct sort_key *const comm_key, *const dso_key, *const symbol_key;
extern const struct sort_key *const srcline_key, *const address_key;

/* The frame's source line, or else its place in its function or object, as the srcline key shows
 * it. */
void frame_label_line(const struct profile *profile, frame_id frame, struct text *out);

/* How far the frame lies into its function. */
uint64_t frame_distance(const struct profile *profile, const struct frame *frame);
/* "[.] main+0x17", or for unnamed code that place's own offset. */
void function_label_at(const struct function *function, uint64_t distance, struct text *out);
