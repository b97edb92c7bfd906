/* A JIT compiles a hot function again and again, and some runtimes put the tier into its name. */
#pragma once

#include <stdint.h>

/* NAME without the mark of its tier, for the caller to free, or NULL if it has none. Each mark
 * has a number, *TIER, which is 0 for none. */
char *jit_function_name(const char *name, uint8_t *tier);
