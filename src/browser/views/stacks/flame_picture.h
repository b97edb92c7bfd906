/* A flame graph that is ready to draw: what the Flame view's query makes, and how it looks. */
#pragma once

#include "browser/kit/format.h"
#include "browser/views/stacks/flame_layout.h"

struct flame_picture {
    struct yardstick yardstick;
    struct chains chains;
    struct chain *zoom;
    struct function_search search;
    struct cost matched[DIFF_SIDES];
    struct flame_layout layout;
};

bool flame_is_searched(const struct flame_picture *picture);
/* Draws the rows from depth TOP on. CURSOR may be NULL. */
void flame_draw(struct flame_picture *picture, const struct chain *cursor, uint32_t top,
                struct canvas canvas);
void flame_print(const struct flame_picture *picture, FILE *stream, struct job *job);
/* Two rows: the name of CHAIN, and then its cost and what the search matches. */
void flame_draw_status(const struct flame_picture *picture, const struct chain *chain,
                       struct canvas canvas);
