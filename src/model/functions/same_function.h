/* Which bodies of one name are the same function. Each of these calls JOIN with the sets that it
 * finds, and reorders BODIES. */
#pragma once

#include "model/functions/bodies.h"

struct joiner {
    struct profile *profile;
    void (*join)(const struct joiner *joiner, struct body **bodies, size_t count);
    void *context;
};

/* BODIES are all of one binary. A set is the inlined bodies that have one definition, after the
 * symbol that has it too, if just one does. */
void join_by_definition(const struct joiner *joiner, struct body **bodies, size_t count);

/* BODIES are of several builds, and no two have the same identity in one. A set is a function's
 * bodies in each build, with its clones and pieces. Every body is in a set, if only by itself. */
void join_across_builds(const struct joiner *joiner, struct body **bodies, size_t count);
