/* Readable names for C++, Rust and D symbols, without parameters. */
#pragma once

/* For the caller to free; NULL if NAME is not mangled, is malformed or is past the limits.
 * A suffix such as @plt, @@VERSION or .cold is kept. */
char *demangle(const char *name);
/* The same with parameters, for the languages whose names hold them; otherwise NULL. */
char *demangle_signature(const char *name);
/* Which of the bodies that C++ makes of one constructor or destructor NAME is: "complete", "base"
 * or "deleting". NULL for any other function. */
const char *demangle_variant(const char *name);
