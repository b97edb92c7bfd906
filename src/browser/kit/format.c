#include "browser/kit/format.h"

#include "base/escape.h"
#include "model/profile/time_ranges.h"
#include "symbols/jit/runtimes.h"

#include <ctype.h>

void text_append_count(struct text *text, uint64_t count)
{
    uint64_t unit = 1;
    while (count / unit >= 1000)
        unit *= 1000;
    text_append_decimal(text, count / unit, 0, ' ');
    while (unit /= 1000) {
        text_append_char(text, ',');
        text_append_decimal(text, count / unit % 1000, 3, '0');
    }
}

void text_append_sample_count(struct text *text, uint64_t count)
{
    text_append_count(text, count);
    text_append(text, count == 1 ? " sample" : " samples");
}

void text_append_period(struct text *text, const struct scene *scene, uint64_t period)
{
    if (scene_event(scene)->counts_nanoseconds) {
        duration_format(period, text);
    } else if (period < 1000) {
        text_append_decimal(text, period, 0, ' ');
    } else {
        const char *prefix = "kMGTPE";
        double value = (double)period / 1000;
        for (; value >= 999.5; prefix++)
            value /= 1000;
        text_printf(text, "%.*f %c", (value < 9.995) + (value < 99.95), value, *prefix);
    }
    if (scene_event(scene)->counts_bytes)
        text_append(text, period < 1000 ? " B" : "B");
}

struct yardstick yardstick_of(const struct browser *browser, const struct scene *scene)
{
    struct yardstick yardstick = {.scene = scene,
                                  .totals[DIFF_NEW] = browser_total(browser, scene),
                                  .relative = browser->question.relative,
                                  .basis = browser->question.shares ? DIFF_SHARES : DIFF_ABSOLUTE,
                                  .least_share = browser->question.percent_limit / 100};
    if (scene->is_diff)
        yardstick.totals[DIFF_OLD] =
            selection_total(scene->selection, scene->baseline, browser->question.relative);
    return yardstick;
}

bool yardstick_is_current(const struct yardstick *yardstick, const struct browser *browser)
{
    struct yardstick now = yardstick_of(browser, browser->scene);
    return yardstick->scene == now.scene && yardstick->relative == now.relative &&
           yardstick->basis == now.basis && yardstick->least_share == now.least_share;
}

double yardstick_share(const struct yardstick *yardstick, const struct cost costs[DIFF_SIDES])
{
    return MAX(share_of(costs[DIFF_OLD].period, yardstick->totals[DIFF_OLD].period),
               share_of(costs[DIFF_NEW].period, yardstick->totals[DIFF_NEW].period));
}

struct diff_change yardstick_change(const struct yardstick *yardstick,
                                    const struct cost costs[DIFF_SIDES])
{
    return diff_costs(&yardstick->scene->runs, costs[DIFF_OLD], costs[DIFF_NEW], yardstick->totals,
                      yardstick->basis);
}

void line_add_percent(struct line *line, uint64_t part, uint64_t total)
{
    double share = share_of(part, total);
    /* Children, against the Self of the rows that a search leaves. */
    if (part && (!total || share >= 9.9995))
        line_add_right(line, ROLE_HEAT_HOTTEST, ">999%", PERCENT_WIDTH);
    else if (share < 0.0005)
        line_add_right(line, ROLE_HEAT_COLD, part ? "<0.1%" : "-", PERCENT_WIDTH);
    else
        line_printf(line, heat_role(share), "%*.1f%%", PERCENT_WIDTH - 1, 100 * share);
}

static void add_and_free(struct line *line, enum role role, struct text *text, int width)
{
    line_add_right(line, role, text_string(text), width);
    text_deinit(text);
}

void line_add_period(struct line *line, const struct scene *scene, uint64_t period)
{
    struct text text = {0};
    if (period)
        text_append_period(&text, scene, period);
    else
        text_append(&text, "-");
    add_and_free(line, period ? ROLE_NORMAL : ROLE_DIM, &text, TIME_WIDTH);
}

enum role change_role(const struct diff_change *change)
{
    if (!change->significant)
        return ROLE_NOISE;
    return change->period > 0 ? ROLE_WORSE : ROLE_BETTER;
}

void line_add_change(struct line *line, const struct yardstick *yardstick,
                     const struct diff_change *change)
{
    struct text text = {0};
    diff_format(change, yardstick->basis, scene_event(yardstick->scene)->counts_nanoseconds, &text);
    add_and_free(line, change_role(change), &text, CHANGE_WIDTH);
}

void line_add_growth(struct line *line, const struct diff_change *change)
{
    struct text text = {0};
    /* In words, so that it can be told without colors. */
    if (change->significant)
        diff_format_growth(change, &text);
    else
        text_append(&text, change->period ? "noise" : "same");
    add_and_free(line, change_role(change), &text, GROWTH_WIDTH);
}

void line_add_heading(struct line *line, const char *heading, int width)
{
    line_add_right(line, ROLE_HEADING, heading, width);
}

enum role function_role(const struct function *function)
{
    if (function->inlined)
        return ROLE_INLINED;
    return cpumode_letter(function->cpumode) == 'k' ? ROLE_KERNEL : ROLE_SYMBOL;
}

static bool append_as_in_language(struct text *text, const struct function *function)
{
    return function->name && function->object && object_kind(function->object) == OBJECT_JIT &&
           runtime_append_readable(function_full_name(function), text);
}

void text_append_function(struct text *text, const struct function *function)
{
    size_t start = text->length;
    if (append_as_in_language(text, function))
        return;
    function_label(function, text);
    if (!function->object || object_is_absolute(function->object) ||
        object_kind(function->object) == OBJECT_SUPPLIED)
        return;
    /* As in memcpy@GLIBC_2.2.5 and open@@Base, but not in read@plt. */
    const char *at = strchr(text_string(text) + start, '@');
    if (!at || (at[1] != '@' && !isupper((unsigned char)at[1])))
        return;
    size_t length = strspn(at, "@");
    length += strcspn(at + length, "@ (");
    size_t cut = (size_t)(at - text->bytes);
    text->length -= length;
    memmove(text->bytes + cut, at + length, text->length - cut);
}

/* The name comes first, and its file or package gets what is left. */
static void add_with_home(struct line *line, struct text *label, int width)
{
    enum { SHORTEST_HOME = 6 };
    char *gap = strstr(text_string(label), RUNTIME_HOME_GAP);
    int end = line->width + width;
    if (gap)
        *gap = 0;
    /* Its class says more than some of its parameters. */
    const char *open = strchr(label->bytes, '(');
    bool is_too_long = open && open > label->bytes && open[1] != ')' &&
                       (int)escaped_width(label->bytes, strlen(label->bytes)) > width;
    char *name = is_too_long ? xasprintf("%.*s(…)", (int)(open - label->bytes), label->bytes)
                             : xstrdup(label->bytes);
    line_add_function_name(line, ROLE_SYMBOL, name, width);
    free(name);
    int room = end - line->width - (int)strlen(RUNTIME_HOME_GAP);
    const char *home = gap ? gap + strlen(RUNTIME_HOME_GAP) : NULL;
    if (home && room >= MIN(SHORTEST_HOME, (int)strlen(home))) {
        line_add(line, ROLE_DIM, RUNTIME_HOME_GAP);
        line_add_name(line, ROLE_DIM, home, room);
    }
}

void line_add_function(struct line *line, const struct profile *profile, function_id id, int width)
{
    const struct function *function = profile_function(profile, id);
    bool is_marked = function->inlined && width > 1;
    struct text label = {0};
    if (append_as_in_language(&label, function)) {
        add_with_home(line, &label, width - is_marked);
    } else {
        text_append_function(&label, function);
        line_add_function_name(line, function_role(function), text_string(&label),
                               width - is_marked);
    }
    if (is_marked)
        line_add(line, ROLE_DIM, INLINED_MARK);
    text_deinit(&label);
}

void draw_emptiness(struct browser *browser, const struct scene *scene, struct canvas canvas)
{
    const char *undo = browser_key(browser, "global", "undo");
    char *why;
    const struct recording *recording =
        scene->profile->inputs[scene->is_diff ? scene->series.input : 0]->recording;
    if (!scene_event(scene)->total.samples && recording->features.sections[FEATURE_STAT].present)
        why = xstrdup("This file holds counts, not samples. `perfdrill script` prints them.");
    else if (!scene_event(scene)->total.samples && browser->is_live)
        why = xasprintf(
            "No sample has come in this time for %s.%s", scene_event(scene)->name,
            *recording->path
                ? " perf writes only once a buffer is half full, which for a quiet program can "
                  "take minutes. Give `perf record` --no-buffering, or use `perfdrill top`."
                : "");
    else if (!scene_event(scene)->total.samples)
        why = xasprintf(
            "%s has no samples. Record for longer, or more often: perf record -F 9999 COMMAND",
            scene_event(scene)->name);
    else if (!selection_total(scene->selection, scene->series, true).samples)
        why = xasprintf("No sample passes these filters. %s undoes the last one.", undo);
    else if (*browser_search(browser))
        why = xasprintf("Nothing matches /%s. %s undoes that.", browser_search(browser), undo);
    else if (browser->question.percent_limit > 0)
        why = xasprintf("Nothing reaches %g%%. %s changes that limit.",
                        browser->question.percent_limit,
                        browser_key(browser, "function", "percent-limit"));
    else
        why = xstrdup("These samples hold nothing for this view.");
    canvas_notice(canvas, why);
    free(why);
}

void draw_lack_of_stacks(const struct scene *scene, struct canvas *canvas)
{
    if (!scene_event(scene)->has_stacks && canvas->height > 2)
        canvas_text(canvas_take_top(canvas, 1), 1, 0, ROLE_WARNING,
                    "This event has no callchains. Record them with: perf record -g COMMAND");
}
