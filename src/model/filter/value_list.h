/* The values that most filters take: a name, a list of names, or a list of numbers and ranges. */
#pragma once

#include "model/filter/filter_class.h"

/* Lists are apart by commas, as in perf. In one of names, `file://PATH` stands for the lines of
 * that file, and a C++ name with commas in it matches whole too. */
extern const struct filter_syntax name_syntax, name_list_syntax, number_list_syntax;

/* VALUE is of either syntax of names. It remembers which have matched. NAME may be NULL. */
bool names_have(const void *value, const char *name);
bool numbers_have(const void *value, int64_t number);
