/* The filter on a variable's value: `format=CSV,XML`, `rows=100..199`, `rows>=4096`, `name!=main`.
 */
#pragma once

#include "model/filter/filter_class.h"

extern const struct filter_syntax condition_syntax;

bool meets_condition(const void *condition, const struct sample_facts *sample);
