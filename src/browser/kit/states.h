/* How the views show a thread's states. Each has a shade, so that they read without colors. */
#pragma once

#include "model/waiting/waits.h"
#include "ui/line.h"

struct state_look {
    const char *shade, *word;
    enum role role;
};

extern const struct state_look state_looks[WAIT_STATES];

/* A bar of exactly WIDTH cells, filled to SHARE and split as the times IN each state are. */
void line_add_state_bar(struct line *line, const uint64_t in[WAIT_STATES], double share, int width);
/* One cell of a lane, for the times IN each state during LENGTH. Running shows by its height. */
void line_add_lane_cell(struct line *line, const uint64_t in[WAIT_STATES], uint64_t length,
                        bool on_path);
/* "█ running  ▒ queued  ▓ disk  ░ sleeping". */
void line_add_legend(struct line *line);
/* "░ 98% sleeping  ▒ 2% queued", the largest first. */
void line_add_state_shares(struct line *line, const uint64_t in[WAIT_STATES]);
/* Right-aligned in WIDTH; a dash for none. */
void line_add_duration(struct line *line, enum role role, uint64_t nanoseconds, int width);
