/* What compilers append to the name of a function that they split, specialise or rename. */
#pragma once

#include "base/text.h"

/* Where such suffixes begin in a symbol's raw NAME: at `.isra.0.cold` in `f.isra.0.cold`. Without
 * any, its end. */
const char *clone_suffix(const char *name);
/* Appends the parts of SUFFIX that name a copy or a piece of a function, without those that only
 * make a local name unique, such as `.llvm.123`. */
void append_clone_kind(const char *suffix, struct text *out);
/* The length of the demangled NAME without SUFFIX, which not every demangler keeps. */
size_t stem_length(const char *name, const char *suffix);
