/* An annotation as text, in the two layouts of `perf annotate`. */
#pragma once

#include "annotate/listing.h"

#include <stdio.h>

enum annotation_layout {
    LAYOUT_STDIO,  /* objdump's lines, with a cost before each */
    LAYOUT_STDIO2, /* like the screen: labels, marks of direction and timing */
};

struct annotation_style {
    enum annotation_layout layout;
    bool line_summary; /* -l: first the hottest source lines, and each beside its instructions */
    bool colors;       /* of the costs, in LAYOUT_STDIO */
};

/* Whether printing will show source lines, which are slow to load. */
bool annotation_style_needs_source(const struct annotation_style *style,
                                   const struct annotate_options *options);
void print_annotation(const struct annotation *annotation, const struct annotation_style *style,
                      const struct annotate_options *options, FILE *out);

/* Appends the event's name, or "anon group { a, b }". */
void annotation_append_events(const struct annotation *annotation, struct text *out);
