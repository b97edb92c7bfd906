#include "browser/shell/live_line.h"

#include "browser/kit/format.h"
#include "browser/shell/action_tables.h"
#include "browser/shell/following.h"

#include <math.h>

#define SECOND 1000000000ULL

/* In few digits, since each that changes is sent again. */
static void add_length(struct line *line, const char *label, uint64_t length)
{
    uint64_t seconds = (length + SECOND / 2) / SECOND;
    line_printf(line, ROLE_NORMAL, "%s ", label);
    if (seconds < 10)
        line_printf(line, ROLE_NORMAL, "%g s", round((double)length / SECOND * 10) / 10);
    else if (seconds < 120)
        line_printf(line, ROLE_NORMAL, "%ju s", (uintmax_t)seconds);
    else
        line_printf(line, ROLE_NORMAL, "%ju min", (uintmax_t)(seconds + 30) / 60);
}

static void add_state(struct line *line, const struct explorer *explorer,
                      const struct feed_status *status)
{
    const struct following *following = explorer->following;
    if (following->frozen)
        line_add(line, ROLE_WARNING, "FROZEN");
    else if (status->has_ended)
        line_add(line, status->has_failed ? ROLE_ERROR : ROLE_STRONG, "ENDED");
    else if (!following->before && following_is_paused(explorer))
        line_add(line, ROLE_WARNING, "PAUSED");
    else
        line_add(line, ROLE_GOOD, status->has_more_room ? "READING" : "LIVE");
    if (*status->ending) {
        line_add(line, ROLE_NORMAL, "  ");
        line_add_name(line, status->has_failed ? ROLE_ERROR : ROLE_STRONG, status->ending, 40);
    }
}

static void add_losses(struct line *line, const struct history_tally *tally)
{
    if (!tally->lost_records)
        return;
    struct text count = {0};
    text_append_count(&count, tally->lost_records);
    line_printf(line, ROLE_WARNING, "  lost %s (%.1f%%)", text_string(&count),
                100 * (double)tally->lost_records /
                    ((double)tally->lost_records + (double)tally->samples));
    text_deinit(&count);
}

static void add_extent(struct line *line, const struct explorer *explorer,
                       const struct feed_status *status)
{
    const struct history_tally *tally = &status->tally;
    const struct following *following = explorer->following;
    const struct live_picture *shown = &following->shown;
    if (shown->part == LIVE_COMPARISON) {
        add_length(line, "  last", shown->length);
        add_length(line, " against before, per", scene_event(explorer->browser.scene)->rate_unit);
        return;
    }
    if (shown->part == LIVE_WINDOW)
        add_length(line, "  last", shown->length);
    uint64_t kept =
        tally->last_time - MIN(MAX(tally->kept_since, tally->first_time), tally->last_time);
    add_length(line, shown->part == LIVE_WINDOW ? " of" : "  all",
               shown->part == LIVE_WINDOW ? kept : shown->length);
    if (tally->has_dropped)
        line_add(line, ROLE_DIM, tally->is_full ? ", oldest dropped (size)" : ", oldest dropped");
    else if (status->has_more_room && !status->has_ended)
        line_printf(line, ROLE_DIM, ", keeps up to %.3gG", (double)status->limits.size / (1 << 30));
}

/* From the left, as many as fit after USED columns. */
static void draw_keys(struct explorer *explorer, struct canvas row, int used, bool has_ended)
{
    const struct following *following = explorer->following;
    const char *words[][2] = {
        {"freeze", following->frozen ? "go on"
                   : has_ended       ? NULL
                                     : "freeze"},
        {"before", following->before ? "stop"
                   : has_ended       ? NULL
                                     : "before"},
        {"save", "save"},
        {"output", feed_recorder(following->feed) ? "output" : NULL},
    };
    struct line line = {0};
    int ends[ARRAY_SIZE(words)];
    for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
        const char *key = browser_key(&explorer->browser, "live", words[i][0]);
        if (words[i][1] && *key != ':' &&
            used + line.width + shown_width(key) + shown_width(words[i][1]) + 4 <= row.width) {
            line_printf(&line, ROLE_KEY, "  %s", key);
            line_printf(&line, ROLE_NORMAL, " %s", words[i][1]);
        }
        ends[i] = line.width;
    }
    int x = row.width - line.width - 1;
    canvas_line(row, x, 0, &line);
    for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
        int start = i ? ends[i - 1] : 0;
        vec_push(&explorer->hotspots,
                 {canvas_rect(canvas_part(row, x + start, 0, ends[i] - start, 1)),
                  action_find("live", words[i][0])});
    }
    line_deinit(&line);
}

static bool is_like_any_other(const struct following *following)
{
    const struct feed_status *status = &following->shown.status;
    return following->shown.is_whole_file ||
           (status->has_ended && following->shown.part == LIVE_HISTORY && !*status->ending &&
            !status->tally.has_dropped);
}

void explorer_draw_live_line(struct explorer *explorer, struct canvas *canvas)
{
    const struct following *following = explorer->following;
    if (!following || is_like_any_other(following))
        return;
    bool is_behind = following->frozen || following_is_paused(explorer);
    struct feed_status status = is_behind ? feed_status(following->feed) : following->shown.status;
    struct canvas row = canvas_take_top(canvas, 1);
    struct line line = {0};
    add_state(&line, explorer, &status);
    add_losses(&line, &status.tally);
    add_extent(&line, explorer, &status);
    draw_keys(explorer, row, canvas_line(row, 1, 0, &line), status.has_ended);
    line_deinit(&line);
}
