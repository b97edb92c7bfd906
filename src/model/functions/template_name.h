/* The brackets in C++ and Rust names. */
#pragma once

#include "base/text.h"

/* NAME with every template's arguments left out: `std::vector<>::push_back`. */
void strip_template_arguments(const char *name, struct text *out);
