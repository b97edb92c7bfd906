/* How the rows of a call trace look. */
#pragma once

#include "trace/call_outline.h"
#include "ui/line.h"

struct call_layout {
    const struct call_outline *outline;
    uint64_t start_time;
    uint32_t first_depth; /* shallower rows are not indented, so that deep ones still fit */
};

/* Lays the rows out for WIDTH, with a row at DEPTH well in view. */
void call_trace_heading(struct call_layout *layout, uint32_t depth, int width, struct line *out);
void call_trace_row(const struct call_layout *layout, const struct call_row *row, int width,
                    struct line *out);
