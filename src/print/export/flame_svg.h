/* A flame graph that needs nothing else. It is whole without its script, which adds zooming and
 * searching; names reach that script only as the text of elements. Whatever the stacks, the file
 * stays under 10 MB: the narrowest boxes are left out. */
#pragma once

#include "print/export/export_stacks.h"

/* A NODE of NO_ID is the box below all others. */
struct flame_style {
    uint64_t (*size)(const struct flame_style *style, uint32_t node); /* at least its children's */
    void (*append_cost)(const struct flame_style *style, uint32_t node, struct text *out);
    void (*append_colour)(const struct flame_style *style, uint32_t node, struct text *out);
    const struct stack_export *stacks;
    const char *subject; /* not escaped; the event and the filters follow it */
    const char *legend;
};

void flame_svg_write(const struct flame_style *style, FILE *stream);
