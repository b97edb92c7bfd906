/* What the Spans view's query makes, and how its three lists look. Each list's context is a
 * `struct span_sheet`. */
#pragma once

#include "browser/kit/scene.h"
#include "model/time/span_contrast.h"
#include "ui/list.h"

struct span_sheet {
    struct scene *scene;
    struct span_table table;
    const struct span_group *open; /* the one that --span names, or NULL */
    struct span_contrast contrast; /* of that */
};

extern const struct list_class span_name_list, span_contrast_list, span_call_list;

enum { SPAN_SUMMARY_ROWS = 3 };

/* For the open group: its figures, its histogram, and its errors if it has any. */
void span_format_summary(const struct span_sheet *sheet, int row, int width, struct line *out);
void span_append_contrast_title(const struct span_sheet *sheet, struct text *out);
/* The open group's calls, the slowest first. */
const struct span_call *span_call_at(const struct span_sheet *sheet, size_t row);
