/* How a flame chart looks. */
#pragma once

#include "browser/kit/function_search.h"
#include "browser/kit/scene.h"
#include "model/time/flame_chart.h"
#include "ui/canvas.h"

enum { CHART_HEAD_ROWS = 2, CHART_STATUS_ROWS = 2 };

struct chart_picture {
    struct scene *scene;
    struct flame_chart chart;
    struct function_search search;
};

/* Row 0 is the axis, and row 1 the lane of states. */
void chart_format_head(const struct chart_picture *picture, int row, struct line *out);
/* Adds BOX to the line of its depth. CURSOR may be NULL. */
void chart_format_box(struct chart_picture *picture, const struct chart_box *box,
                      const struct chart_box *cursor, struct line *out);
/* What BOX is and when; and for a wait, who ended it. */
void chart_draw_status(const struct chart_picture *picture, const struct chart_box *box,
                       struct canvas canvas);
struct interval chart_box_interval(const struct flame_chart *chart, const struct chart_box *box);
