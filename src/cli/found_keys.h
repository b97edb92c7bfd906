/* The sort keys that are not built in: those that the recordings bring, or that take an argument.
 * They come from layers that the model does not know. */
#pragma once

#include "model/rows/plan.h"

struct found_keys;

/* The inputs must last as long as the keys are used. */
struct found_keys *found_keys_create(struct input *const *inputs, size_t count);
/* Takes NULL. */
void found_keys_destroy(struct found_keys *keys);

/* For a key_finder. Any thread may call it. */
const struct sort_key *found_keys_find(void *context, const char *name);
/* Whether all events are tracepoints, whose fields can be read. */
bool found_keys_are_default(const struct found_keys *keys);
