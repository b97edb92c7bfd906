/* Readable names for C++, Rust, D, OCaml and JVM symbols; only D and the JVM show parameters. */
#pragma once

#include <stdbool.h>

/* For the caller to free; NULL if NAME is not mangled, is malformed or is past the limits.
 * A suffix such as @plt, @@VERSION or .cold is kept. */
char *demangle(const char *name);
/* The same with parameters, for the languages whose names hold them; otherwise NULL. */
char *demangle_signature(const char *name);
/* Which of the bodies that C++ makes of one constructor or destructor NAME is: "complete", "base"
 * or "deleting". NULL for any other function. */
const char *demangle_variant(const char *name);
/* Whether NAME is that of a C++ or Rust function, other than a global operator: allocators export
 * new and delete as aliases. */
bool is_scoped_mangling(const char *name);
