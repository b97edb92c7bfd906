/* The statistics that head the text of `c2c`. */
#pragma once

#include "print/text/c2c.h"

/* The totals alone, which are the first part of that. */
void print_c2c_statistics(struct text *out, const struct contention *contention);
void c2c_banner(struct text *out, const char *title);
