#include "browser/views/annotate/annotate_draw.h"

#include "browser/kit/format.h"
#include "print/text/annotation.h"
#include "symbols/jit/runtimes.h"

#include <ctype.h>

/* Source mode shows the cursor's instructions too, on a screen this wide or with this many rows to
 * spare. */
enum { SPLIT_WIDTH = 150, SPLIT_HEIGHT = 6 };
enum { CODE_WIDTH = 50, MOST_WARNINGS = 2 };

static const enum role roles[LISTING_PARTS] = {
    [PART_PLAIN] = ROLE_NORMAL,    [PART_TIMING] = ROLE_NORMAL,     [PART_LABEL] = ROLE_LABEL,
    [PART_ADDRESS] = ROLE_ADDRESS, [PART_MNEMONIC] = ROLE_MNEMONIC, [PART_JUMP] = ROLE_JUMP,
    [PART_CALL] = ROLE_CALL,       [PART_SYMBOL] = ROLE_SYMBOL,     [PART_COMMENT] = ROLE_COMMENT,
    [PART_SOURCE] = ROLE_SOURCE,   [PART_LOCATION] = ROLE_LOCATION, [PART_INLINED] = ROLE_INLINED,
    [PART_SECTION] = ROLE_STRONG,
};

struct painting {
    const struct annotate_state *state;
    struct line *line;
};

const char *annotate_find(const struct annotate_state *state, const char *text)
{
    for (const char *at = state->search; *at; at++)
        if (isupper((unsigned char)*at))
            return strstr(text, state->search);
    return *state->search ? strcasestr(text, state->search) : NULL;
}

static void paint(void *context, enum listing_part part, const char *text, double share)
{
    const struct painting *painting = context;
    enum role role = part == PART_COST ? heat_role(share) : roles[part];
    size_t length = strlen(painting->state->search);
    for (const char *match; part != PART_COST && (match = annotate_find(painting->state, text));
         text = match + length) {
        line_add_bytes(painting->line, role, text, match - text);
        line_add_bytes(painting->line, ROLE_MATCH, match, length);
    }
    line_add(painting->line, role, text);
}

static size_t count_rows(void *context)
{
    return ((const struct annotate_pane *)context)->listing.rows.count;
}

static bool shows_diff(const struct annotate_pane *pane)
{
    return pane == &pane->state->source && pane->state->diff.old_costs;
}

static void add_comparison(const struct annotate_state *state, struct cost old, struct cost new,
                           struct line *out)
{
    const struct scene *scene = state->answer.scene;
    const struct cost sides[DIFF_SIDES] = {old, new};
    struct yardstick yardstick = yardstick_of(state->view.browser, scene);
    struct diff_change change = yardstick_change(&yardstick, sides);
    for (int side = 0; side < DIFF_SIDES; side++) {
        line_add(out, ROLE_NORMAL, " ");
        line_add_period(out, scene, diff_mean(&scene->runs, side, sides[side].period));
    }
    line_add(out, ROLE_NORMAL, " ");
    line_add_change(out, &yardstick, &change);
}

static void add_diff_columns(const struct annotate_pane *pane, size_t index, struct line *out)
{
    const struct listing_row *row = &pane->listing.rows.items[index];
    struct cost old = pane->state->diff.old_costs[index].inclusive;
    const struct line_cost *costs = listing_row_costs(&pane->listing, row);
    struct cost new = costs ? costs->inclusive : (struct cost){0, 0};
    if (old.samples || new.samples)
        add_comparison(pane->state, old, new, out);
    line_pad(out, 2 * (TIME_WIDTH + 1) + CHANGE_WIDTH + 2);
}

/* The part in row INDEX of the arrow from the jump at the cursor, or else the row's mark. */
static const char *gutter(const struct annotate_pane *pane, size_t index)
{
    const struct listing *listing = &pane->listing;
    const struct listing_row *row = &listing->rows.items[index];
    size_t from = pane->list.cursor;
    const struct listing_row *cursor = &listing->rows.items[from];
    uint32_t jump_to = cursor->kind == ROW_INSTRUCTION
                           ? listing->annotation->instructions[cursor->instruction].jump_to
                           : NO_ID;
    if (jump_to != NO_ID && !listing->options->hide_arrows && !pane->list.unfocused) {
        size_t to = listing->row_of[jump_to];
        if (index == to)
            return to < from ? "┌→" : "└→";
        if (index == from)
            return to < from ? "└─" : "┌─";
        if (MIN(from, to) < index && index < MAX(from, to))
            return "│ ";
    }
    bool is_marked =
        row->kind == ROW_INSTRUCTION && pane->state->marked_line != NO_ID &&
        annotation_stems_from(listing->annotation, row->instruction, pane->state->marked_line);
    return is_marked ? "• " : "  ";
}

static void format_row(void *context, size_t index, int width, struct line *out)
{
    const struct annotate_pane *pane = context;
    const struct listing_row *row = &pane->listing.rows.items[index];
    struct listing_writer writer = {.write = paint,
                                    .context = &(struct painting){pane->state, out}};
    if (shows_diff(pane))
        add_diff_columns(pane, index, out);
    else
        listing_write_costs(&pane->listing, row, &writer);
    if (pane == &pane->state->code)
        line_add(out, ROLE_ARROW, width == LIST_PRINT_WIDTH ? "  " : gutter(pane, index));
    listing_write_label(&pane->listing, row, &writer);
    listing_write_text(&pane->listing, row, &writer);
    listing_writer_deinit(&writer);
}

static void format_heading(void *context, int width, struct line *out)
{
    struct annotate_pane *pane = context;
    pane->listing.room_for_costs = width - CODE_WIDTH;
    struct text text = {0};
    struct listing_writer writer = listing_plain_writer(&text);
    if (shows_diff(pane))
        text_printf(&text, " %*s %*s %*s ", TIME_WIDTH, "Old", TIME_WIDTH, "New", CHANGE_WIDTH,
                    "Change");
    else if (pane->listing.annotation)
        listing_write_heading(&pane->listing, &writer);
    line_add(out, ROLE_HEADING, text_string(&text));
    if (width != LIST_PRINT_WIDTH)
        line_repeat(out, ROLE_HEADING, " ", width - out->width);
    listing_writer_deinit(&writer);
    text_deinit(&text);
}

static void cursor_moved(void *context)
{
    annotate_link_panes(((struct annotate_pane *)context)->state);
}

const struct list_class annotate_rows_class = {count_rows, format_row, format_heading,
                                               cursor_moved};

/* What follows the function's name in the title. The last parts go first when room is short. */
static void add_facts(const struct annotate_state *state, int width, struct line *out)
{
    const struct annotation *annotation = state->answer.annotation;
    const struct scene *scene = state->answer.scene;
    uint64_t total = browser_total(state->view.browser, scene).period;
    const struct line_cost *cost = annotation->totals;
    line_add(out, ROLE_NORMAL, "  ");
    line_add_name(out, ROLE_OBJECT, object_short_name(annotation->code.object), MAX(width / 3, 8));
    if (state->answer.old) {
        line_add(out, ROLE_NORMAL, " ");
        add_comparison(state, state->answer.old->totals->inclusive, cost->inclusive, out);
        return;
    }
    line_printf(out, ROLE_NORMAL, "  %.1f%% self", percent_of(cost->self.period, total));
    /* The report gives that part to the inlined functions' rows. */
    if (annotation->inlined_self.samples)
        line_printf(out, ROLE_NORMAL, " incl. %.1f%% inlined",
                    percent_of(annotation->inlined_self.period, total));
    if (annotation->timing.is_timed)
        line_printf(out, ROLE_STRONG, "  IPC %.2f  coverage %.1f%%", annotation->timing.ipc,
                    annotation->timing.coverage);
    struct text more[3] = {0};
    if (annotation->has_call_costs)
        text_printf(&more[0], "  %.1f%% inclusive", percent_of(cost->inclusive.period, total));
    text_printf(&more[1], "  [%s]", percent_type_name(state->options.percent));
    text_append(&more[2], annotation->series_count > 1 ? "  " : "");
    if (annotation->series_count > 1)
        annotation_append_events(annotation, &more[2]);
    for (size_t i = 0; i < ARRAY_SIZE(more); i++) {
        if (out->width + shown_width(text_string(&more[i])) <= width)
            line_add(out, i ? ROLE_DIM : ROLE_NORMAL, more[i].bytes);
        text_deinit(&more[i]);
    }
}

static void add_title(const struct annotate_state *state, int width, struct line *out)
{
    const struct annotation *annotation = state->answer.annotation;
    static const char within[] = " inlined in ";
    int guest = annotation->guest ? shown_width(annotation->guest) : 0;
    int link = annotation->guest ? (int)strlen(within) : 0;
    struct text name = {0};
    if (object_kind(annotation->code.object) != OBJECT_JIT ||
        !runtime_append_readable(annotation->name, &name))
        text_append(&name, annotation->name);
    int host = shown_width(text_string(&name));
    struct line facts = {0};
    add_facts(state, width - 1 - link - MIN(guest + host, width / 3), &facts);
    int room = MAX(width - 1 - link - facts.width, width / 4);
    line_add(out, ROLE_NORMAL, width == LIST_PRINT_WIDTH ? "" : " ");
    if (annotation->guest) {
        guest = MIN(guest, MAX(room / 2, room - host));
        line_add_name(out, ROLE_STRONG, annotation->guest, guest);
        line_add(out, ROLE_DIM, within);
    }
    line_add_name(out, ROLE_STRONG, text_string(&name), room - guest);
    text_deinit(&name);
    line_append(out, &facts);
    line_deinit(&facts);
}

/* Adds the Nth thing that the reader should know. False if there is none. */
static bool add_note(struct annotate_state *state, size_t index, struct line *out)
{
    const struct annotation *annotation = state->answer.annotation;
    if (index < annotation->warnings.count) {
        line_printf(out, ROLE_WARNING, " ⚠ %s", annotation->warnings.items[index]);
    } else if (index > annotation->warnings.count) {
        return false;
    } else if (state->diff.old_costs && state->diff.unmatched.samples) {
        struct text cost = {0};
        text_append_period(&cost, state->answer.scene, state->diff.unmatched.period);
        line_printf(out, ROLE_DIM, " %s of the old cost was on lines that are gone",
                    text_string(&cost));
        text_deinit(&cost);
    } else if (state->has_source && !annotation->lines.count &&
               state->options.mode == LISTING_SOURCE) {
        line_add(out, ROLE_DIM, " No source lines: build with -g, or install the debug symbols");
    } else if (!annotation->totals->inclusive.samples && !state->answer.old) {
        line_add(out, ROLE_DIM, " No selected sample is in this function");
    }
    return out->width > 0;
}

static void draw_refusal(struct annotate_state *state, struct canvas canvas)
{
    const struct annotate_answer *answer = &state->answer;
    struct browser *browser = state->view.browser;
    if (!*answer->refusal.message) {
        draw_emptiness(browser, answer->scene, canvas);
        return;
    }
    struct text notice = {0};
    text_append(&notice, "There is no listing");
    if (answer->function != NO_ID) {
        text_append(&notice, " of ");
        function_label(profile_function(answer->scene->profile, answer->function), &notice);
    }
    text_printf(&notice, ": %s", answer->refusal.message);
    char *advice = xasprintf("Press %s for the next function that has one, or %s for the report.",
                             browser_key(browser, "annotate", "next-function"),
                             browser_key(browser, "global", "view-report"));
    canvas_notice_with_advice(canvas, text_string(&notice), advice);
    free(advice);
    text_deinit(&notice);
}

void annotate_draw(struct view *view, struct canvas canvas)
{
    struct annotate_state *state = annotate_state_of(view);
    if (!state->answer.annotation) {
        if (state->answer.scene)
            draw_refusal(state, canvas);
        return;
    }
    struct line line = {0};
    add_title(state, canvas.width, &line);
    canvas_line(canvas_take_top(&canvas, 1), 0, 0, &line);
    for (size_t i = 0; line_clear(&line), i < MOST_WARNINGS && add_note(state, i, &line); i++) {
        int rows = line.width > canvas.width ? 2 : 1;
        struct canvas room = canvas_take_top(&canvas, rows);
        canvas_paragraph(canvas_part(room, 1, 0, room.width - 1, rows), line.spans.items[0].role,
                         text_string(&line.text) + 1);
    }
    line_deinit(&line);

    struct annotate_pane *focus = annotate_focus(state);
    long spare = canvas.height - 1 - (long)focus->listing.rows.count;
    state->code.list.unfocused = focus != &state->code;
    bool shows_both = focus == &state->source && state->answer.annotation->code.bytes;
    if (shows_both && canvas.width >= SPLIT_WIDTH) {
        int left = canvas.width * 11 / 20;
        canvas_fill(canvas_part(canvas, left, 0, 1, canvas.height), ROLE_BORDER, "│");
        list_draw(&state->code.list, canvas_part(canvas, left + 1, 0, canvas.width, canvas.height));
        canvas = canvas_part(canvas, 0, 0, left, canvas.height);
    } else if (shows_both && spare >= SPLIT_HEIGHT) {
        list_draw(&state->code.list, canvas_take_bottom(&canvas, (int)spare - 1));
    }
    list_draw(&focus->list, canvas);
}

void annotate_print(struct view *view, FILE *stream, struct job *job)
{
    struct annotate_state *state = annotate_state_of(view);
    const struct annotation *annotation = state->answer.annotation;
    struct line line = {0};
    if (!annotation) {
        line_add(&line, ROLE_NORMAL, state->answer.refusal.message);
        line_print(&line, stream);
        line_deinit(&line);
        return;
    }
    add_title(state, LIST_PRINT_WIDTH, &line);
    line_print(&line, stream);
    line_clear(&line);
    line_printf(&line, ROLE_NORMAL, "%s, event %s", object_long_name(annotation->code.object),
                scene_event(state->answer.scene)->name);
    line_print(&line, stream);
    for (size_t i = 0; line_clear(&line), add_note(state, i, &line); i++)
        line_print(&line, stream);
    line_deinit(&line);
    list_print(&annotate_focus(state)->list, stream, job);
}
