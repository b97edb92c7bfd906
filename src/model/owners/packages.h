/* The crate, package or namespace that a function belongs to, as far as its name tells. */
#pragma once

#include "model/owners/written_code.h"

/* Appends "serde_json", "net/http", "shop::orders", "java.util" or "numpy"; not escaped. False,
 * with nothing appended, for code that has none, as in C. */
bool append_package(const struct written_code *code, struct text *out);
/* Whether NAME starts with a package of Go's standard library. */
bool is_in_go_library(const char *name);
/* Whether NAME starts with the name of one of the crates that come with Rust. */
bool is_in_rust_library(const char *name);
