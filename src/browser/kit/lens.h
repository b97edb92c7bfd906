/* The user's choices that a scene is made from. */
#pragma once

#include "model/filter/filters.h"

struct lens {
    struct filters filters;
    char *search; /* the text after `/`; never NULL */
    uint32_t event;
    bool inlines, inlines_in_dumps_only;
};

struct lens lens_copy(const struct lens *lens);
void lens_deinit(struct lens *lens);
bool lens_equal(const struct lens *a, const struct lens *b);
