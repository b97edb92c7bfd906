#include "browser/kit/states.h"

#include "model/profile/time_ranges.h"
#include "model/time/chronicle.h"

#include <math.h>

const struct state_look state_looks[WAIT_STATES] = {
    [STATE_RUNNING] = {"█", "running", ROLE_RUNNING},
    [STATE_QUEUED] = {"▒", "queued", ROLE_QUEUED},
    [STATE_DISK] = {"▓", "disk", ROLE_DISK},
    [STATE_SLEEPING] = {"░", "sleeping", ROLE_SLEEPING},
    [STATE_UNKNOWN] = {"╌", "unknown", ROLE_SLEEPING},
};

static enum wait_state largest_of(const uint64_t in[WAIT_STATES])
{
    enum wait_state largest = STATE_RUNNING;
    for (enum wait_state state = 0; state < WAIT_STATES; state++)
        largest = in[state] > in[largest] ? state : largest;
    return largest;
}

void line_add_state_bar(struct line *line, const uint64_t in[WAIT_STATES], double share, int width)
{
    /* A shade has no eighths, so a row of half a percent gets a whole cell to show its state. */
    const double least_share = 0.005;
    double total = (double)time_in_all_states(in), before = 0;
    int start = line->width;
    long cells =
        total && share >= least_share ? MAX(lround(fmin(share, 1) * width), MIN(width, 1)) : 0;
    for (enum wait_state state = 0; cells && state < WAIT_STATES; state++) {
        before += (double)in[state];
        int end =
            cells == 1 ? state == largest_of(in) : (int)lround(before / total * (double)cells);
        line_repeat(line, state_looks[state].role, state_looks[state].shade,
                    start + end - line->width);
    }
    line_pad(line, start + width);
}

void line_add_lane_cell(struct line *line, const uint64_t in[WAIT_STATES], uint64_t length,
                        bool on_path)
{
    static const char *const heights[] = {"▁", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    enum wait_state state = largest_of(in);
    long eighths = lround(8 * fmin((double)in[STATE_RUNNING] / (double)MAX(length, 1), 1));
    if (state == STATE_SLEEPING && eighths > 1)
        state = STATE_RUNNING;
    line_add(line, on_path ? ROLE_CRITICAL_PATH : state_looks[state].role,
             !in[state]               ? " "
             : state == STATE_RUNNING ? heights[eighths]
                                      : state_looks[state].shade);
}

void line_add_legend(struct line *line)
{
    for (enum wait_state state = 0; state < STATE_UNKNOWN; state++) {
        line_add(line, ROLE_NORMAL, state ? "  " : "");
        line_add(line, state_looks[state].role, state_looks[state].shade);
        line_printf(line, ROLE_DIM, " %s", state_looks[state].word);
    }
}

void line_add_state_shares(struct line *line, const uint64_t in[WAIT_STATES])
{
    uint64_t left[WAIT_STATES];
    memcpy(left, in, sizeof left);
    double total = (double)time_in_all_states(in);
    for (int shown = 0; shown < WAIT_STATES; shown++) {
        enum wait_state state = largest_of(left);
        long percent = left[state] ? lround(100 * (double)left[state] / total) : 0;
        if (!percent)
            return;
        line_add(line, ROLE_NORMAL, shown ? "  " : "");
        line_add(line, state_looks[state].role, state_looks[state].shade);
        line_printf(line, ROLE_NORMAL, " %ld%% %s", percent, state_looks[state].word);
        left[state] = 0;
    }
}

void line_add_duration(struct line *line, enum role role, uint64_t nanoseconds, int width)
{
    struct text text = {0};
    duration_format(nanoseconds, &text);
    line_add_right(line, nanoseconds ? role : ROLE_DIM, nanoseconds ? text_string(&text) : "-",
                   width);
    text_deinit(&text);
}
