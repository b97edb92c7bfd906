/* Readable names for C++, Rust and D symbols, without parameters. */
#pragma once

/* For the caller to free; NULL if NAME is not mangled, is malformed or is past the limits.
 * A suffix such as @plt, @@VERSION or .cold is kept. */
char *demangle(const char *name);
