/* The text of `mem report -D`: a line for each sampled memory access, in time order. */
#pragma once

#include "model/filter/selection.h"

#include <stdio.h>

struct access_list_style {
    const char *separator; /* or NULL for a space */
    bool physical, page_size;
};

void print_access_list(FILE *out, const struct selection *selection,
                       const struct access_list_style *style);
