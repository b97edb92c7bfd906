/* The filters that take a regular expression for a function's name, or a pattern for its source. */
#pragma once

#include "model/filter/filter_class.h"

extern const struct filter_syntax regex_syntax, path_syntax;
extern const struct filter_subject regex_subject, source_subject;

bool name_matches(const void *regex, const struct code_facts *code);
bool is_in_source(const void *pattern, const struct code_facts *code);
