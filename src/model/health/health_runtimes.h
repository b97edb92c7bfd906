/* Recognises the processes of Python, Node, the JVM and .NET whose functions have no names, and
 * words the one command that would give them. */
#pragma once

#include "model/health/health.h"

/* For unnamed code or broken stacks in the generated code of OBJECT: a remedy for the caller to
 * free, or NULL if no such runtime made it. */
char *health_runtime_remedy(struct input *const *inputs, size_t input_count,
                            const struct object *object, bool is_for_stacks);
/* Python's interpreter has all its symbols, so no sample by itself shows what is missing. */
void health_add_unnamed_python(struct health *health, const struct profile *profile);
