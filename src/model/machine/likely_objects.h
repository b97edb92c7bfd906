/* No stack can be read before its objects' symbols are, so workers that start on like samples would
 * all wait for one object after another. They can instead begin with one of these each. */
#pragma once

#include "model/machine/input.h"

enum { MAX_LIKELY_OBJECTS = 8 };

struct likely_objects {
    struct object *objects[MAX_LIKELY_OBJECTS]; /* each is sampled; the most often first */
    size_t count;
};

/* Looks at a few samples from all over. Finds none in a small recording, or one without stacks. */
struct likely_objects likely_objects_of(const struct input *input);
void likely_objects_load(const struct likely_objects *likely, size_t index);
