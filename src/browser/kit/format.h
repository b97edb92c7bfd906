/* How the views write numbers and names, so that they look alike. */
#pragma once

#include "browser/kit/browser.h"
#include "model/rows/diff.h"

enum { PERCENT_WIDTH = 6, TIME_WIDTH = 7, CHANGE_WIDTH = 8, GROWTH_WIDTH = 6 };

/* "12,512". */
void text_append_count(struct text *text, uint64_t count);
/* "12,512 samples". */
void text_append_sample_count(struct text *text, uint64_t count);
/* A period of SCENE's event: "1.73 s" if it counts nanoseconds, and otherwise "1.73 G". */
void text_append_period(struct text *text, const struct scene *scene, uint64_t period);

/* What costs are measured against: a scene's totals under the browser's settings. */
struct yardstick {
    const struct scene *scene;
    struct cost totals[DIFF_SIDES]; /* outside a diff, only the new side */
    bool relative;                  /* they are of what the filters and the search leave */
    enum diff_basis basis;
    double least_share; /* what lies below is hidden */
};

struct yardstick yardstick_of(const struct browser *browser, const struct scene *scene);
/* Whether the browser's scene and settings are still those of YARDSTICK. */
bool yardstick_is_current(const struct yardstick *yardstick, const struct browser *browser);
/* The larger side's share of its total. */
double yardstick_share(const struct yardstick *yardstick, const struct cost costs[DIFF_SIDES]);
struct diff_change yardstick_change(const struct yardstick *yardstick,
                                    const struct cost costs[DIFF_SIDES]);

static inline double share_of(uint64_t part, uint64_t total)
{
    return total ? (double)part / (double)total : 0;
}

/* These are right-aligned, in the widths above. */
void line_add_percent(struct line *line, uint64_t part, uint64_t total);
void line_add_period(struct line *line, const struct scene *scene, uint64_t period);
void line_add_change(struct line *line, const struct yardstick *yardstick,
                     const struct diff_change *change);
void line_add_growth(struct line *line, const struct diff_change *change);
enum role change_role(const struct diff_change *change);

/* A column's heading, right-aligned unless WIDTH is 0. */
void line_add_heading(struct line *line, const char *heading, int width);

enum role function_role(const struct function *function);
/* Follows the name of an inlined function. */
#define INLINED_MARK "°"
/* Its label without a symbol version; not escaped. */
void text_append_function(struct text *text, const struct function *function);
/* The name in at most WIDTH cells, marked if it is inlined. */
void line_add_function(struct line *line, const struct profile *profile, function_id id, int width);
/* Why SCENE shows nothing, and what to do about it. */
void draw_emptiness(struct browser *browser, const struct scene *scene, struct canvas canvas);
/* Without callchains, takes a row off the top of CANVAS to say so. */
void draw_lack_of_stacks(const struct scene *scene, struct canvas *canvas);
