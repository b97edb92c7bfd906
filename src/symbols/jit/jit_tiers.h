/* A JIT compiles a hot function again and again, and some runtimes put the tier into its name. */
#pragma once

/* NAME without the mark of its tier, for the caller to free, or NULL if it has none. */
char *jit_function_name(const char *name);
