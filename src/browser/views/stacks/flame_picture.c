#include "browser/views/stacks/flame_picture.h"

#include "browser/kit/flame_colors.h"

bool flame_is_searched(const struct flame_picture *picture)
{
    return *picture->search.pattern.text;
}

static enum role role_of(const struct flame_picture *picture, const struct chain *chain)
{
    const struct scene *scene = picture->yardstick.scene;
    if (chain->depth < picture->zoom->depth || !chain->parent)
        return ROLE_FLAME_PLAIN;
    if (scene->is_diff) {
        struct diff_change change = yardstick_change(&picture->yardstick, chain->total);
        if (!change.significant)
            return ROLE_FLAME_PLAIN;
        return change.period > 0 ? ROLE_FLAME_WORSE : ROLE_FLAME_BETTER;
    }
    if (flame_is_searched(picture))
        return ROLE_FLAME_PLAIN;
    return flame_role(scene->profile, chain->function);
}

static void append_name(const struct flame_picture *picture, const struct chain *chain,
                        struct text *out)
{
    if (chain->parent)
        text_append_function(out,
                             profile_function(picture->yardstick.scene->profile, chain->function));
    else
        text_append(out, picture->chains.direction == TOWARD_CALLEES ? "all" : "all, inverted");
}

/* Without colors a box is still known by its edge, and a change by its sign. */
static void format_box(const struct flame_picture *picture, const struct flame_box *box,
                       enum role role, struct line *out)
{
    enum role plain = role_of(picture, box->chain);
    int end = out->width + box->width;
    struct text name = {0};
    append_name(picture, box->chain, &name);
    line_add(out, role, "▏");
    if ((plain == ROLE_FLAME_WORSE || plain == ROLE_FLAME_BETTER) && box->width > 1)
        line_add(out, role, plain == ROLE_FLAME_WORSE ? "+" : "-");
    if (end - out->width > 2)
        line_add_function_name(out, role, text_string(&name), end - out->width);
    line_repeat(out, role, " ", end - out->width);
    text_deinit(&name);
}

void flame_draw(struct flame_picture *picture, const struct chain *cursor, uint32_t top,
                struct canvas canvas)
{
    struct line line = {0};
    vec_each (box, &picture->layout.boxes) {
        const struct chain *chain = box->chain;
        if (chain->depth < top || chain->depth - top >= (uint32_t)canvas.height)
            continue;
        enum role role = role_of(picture, chain);
        if (chain == cursor)
            role = ROLE_SELECTED;
        else if (chain->parent && flame_is_searched(picture) &&
                 function_search_matches(&picture->search, chain->function))
            role = ROLE_MATCH;
        else if (cursor && chain->function == cursor->function)
            role = ROLE_FLAME_MARKED;
        line_clear(&line);
        format_box(picture, box, role, &line);
        canvas_line(canvas, box->x, (int)(chain->depth - top), &line);
    }
    line_deinit(&line);
}

void flame_print(const struct flame_picture *picture, FILE *stream, struct job *job)
{
    struct line line = {0};
    vec_each (box, &picture->layout.boxes) {
        if (job_cancelled(job))
            break;
        line_pad(&line, box->x);
        format_box(picture, box, ROLE_NORMAL, &line);
        if (box == vec_last(&picture->layout.boxes) || box[1].chain->depth != box->chain->depth) {
            line_print(&line, stream);
            line_clear(&line);
        }
    }
    line_deinit(&line);
}

static void add_cost(const struct flame_picture *picture, const struct cost costs[DIFF_SIDES],
                     struct line *line)
{
    const struct yardstick *yardstick = &picture->yardstick;
    struct text text = {0};
    if (yardstick->scene->is_diff) {
        struct diff_change change = yardstick_change(yardstick, costs);
        diff_format(&change, yardstick->basis, scene_event(yardstick->scene)->counts_nanoseconds,
                    &text);
        line_printf(line, change_role(&change), "%s%s", text_string(&text),
                    change.significant ? "" : " (noise)");
        text_clear(&text);
        text_append_period(&text, yardstick->scene,
                           diff_mean(&yardstick->scene->runs, DIFF_OLD, costs[DIFF_OLD].period));
        text_append(&text, " → ");
    } else {
        line_printf(line, ROLE_STRONG, "%.1f%%",
                    percent_of(costs[DIFF_NEW].period, yardstick->totals[DIFF_NEW].period));
    }
    text_append_period(&text, yardstick->scene,
                       diff_mean(&yardstick->scene->runs, DIFF_NEW, costs[DIFF_NEW].period));
    line_printf(line, ROLE_NORMAL, " %s", text_string(&text));
    text_deinit(&text);
}

void flame_draw_status(const struct flame_picture *picture, const struct chain *chain,
                       struct canvas canvas)
{
    const struct scene *scene = picture->yardstick.scene;
    struct line line = {0};
    struct text name = {0};
    append_name(picture, chain, &name);
    line_add_function_name(&line, ROLE_STRONG, text_string(&name), canvas.width - 2);
    if (chain->parent)
        line_printf(&line, ROLE_OBJECT, "  %s",
                    profile_string(scene->profile,
                                   profile_function(scene->profile, chain->function)->object_name));
    canvas_line(canvas, 1, 0, &line);

    line_clear(&line);
    add_cost(picture, chain->total, &line);
    if (chain->self[DIFF_NEW].samples && picture->chains.direction == TOWARD_CALLEES &&
        !scene->is_diff) {
        line_add(&line, ROLE_DIM, "   Self ");
        add_cost(picture, chain->self, &line);
    }
    if (flame_is_searched(picture)) {
        line_add(&line, ROLE_NORMAL, "   ");
        line_add(&line, ROLE_MATCH, "matched");
        line_add(&line, ROLE_NORMAL, " ");
        add_cost(picture, picture->matched, &line);
    }
    canvas_line(canvas, 1, 1, &line);
    text_deinit(&name);
    line_deinit(&line);
}
