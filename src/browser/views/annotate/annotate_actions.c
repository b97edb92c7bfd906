#include "browser/views/annotate/annotate_actions.h"

#include "browser/views/annotate/annotate_draw.h"

enum { BACKWARD = -1, FORWARD = 1 };

static const char *keep(struct annotate_state *state, const char *string)
{
    return string_pool_get(&state->typed, string_pool_add(&state->typed, string));
}

static void leave_trail(struct annotate_state *state)
{
    vec_push(&state->trail, annotate_position(state));
}

static bool has_source_lines(struct view *view)
{
    const struct annotation *annotation = annotate_state_of(view)->answer.annotation;
    return annotation && annotation->lines.count;
}

static bool is_on_branch(struct view *view)
{
    struct annotate_state *state = annotate_state_of(view);
    const struct listing_row *row = annotate_cursor_row(state);
    if (!row || row->kind != ROW_INSTRUCTION)
        return false;
    enum flow flow = annotation_instruction(state->answer.annotation, row->instruction)->flow;
    return flow == FLOW_JUMP || flow == FLOW_CALL;
}

static void follow_branch(struct annotate_state *state, size_t index)
{
    const struct annotation *annotation = state->answer.annotation;
    const struct annotated_instruction *branch = &annotation->instructions[index];
    struct browser *browser = state->view.browser;
    struct annotate_wish wish = {.function = NO_ID};
    if (branch->has_callee)
        wish.place = (struct code_place){annotation->code.object, branch->callee};
    const char *name = branch->target_name;
    if (name && (strstr(name, "@plt") || strstr(name, "@got") ||
                 (branch->is_unrelocated && !branch->has_callee)))
        wish.linked_name = keep(state, name);
    if (branch->jump_to != NO_ID) {
        leave_trail(state);
        annotate_jump_to_row(state, state->code.listing.row_of[branch->jump_to]);
    } else if (wish.place.object || wish.linked_name) {
        leave_trail(state);
        annotate_visit(state, wish);
    } else {
        browser_say(browser, "Its target is only known as it runs; %s shows what was called",
                    browser_key(browser, "global", "view-calls"));
    }
}

/* A jump or call leads to its target, a source line to its code, and other code to its line. */
static void follow(struct view *view, int value UNUSED)
{
    struct annotate_state *state = annotate_state_of(view);
    const struct listing_row *row = annotate_cursor_row(state);
    if (!row)
        return;
    if (is_on_branch(view)) {
        follow_branch(state, row->instruction);
    } else if (row->kind == ROW_UNPLACED) {
        browser_say(view->browser, "Where in the function this cost lies is not known");
    } else if (row->instruction == NO_ID) {
        browser_say(view->browser, "This line made no code");
    } else if (row->kind == ROW_SOURCE) {
        leave_trail(state);
        list_jump(&state->code.list, state->code.listing.row_of[row->instruction]);
        annotate_set_mode(state, LISTING_MIXED);
    } else if (row->line != NO_ID) {
        leave_trail(state);
        annotate_set_mode(state, LISTING_SOURCE);
    } else {
        browser_say(view->browser, "This is no jump or call");
    }
}

bool annotate_back(struct view *view)
{
    struct annotate_state *state = annotate_state_of(view);
    if (!state->trail.count)
        return false;
    annotate_return_to(state, state->trail.items[--state->trail.count]);
    return true;
}

/* Where there is nothing to follow or return from, the arrows scroll sideways. */
bool annotate_move(struct view *view, enum movement movement)
{
    if (movement == MOVE_LEFT && !annotate_focus(annotate_state_of(view))->list.shift)
        return annotate_back(view);
    if (movement != MOVE_RIGHT || !is_on_branch(view))
        return false;
    follow(view, 0);
    return true;
}

static void go_to_hot(struct view *view, int step)
{
    struct annotate_state *state = annotate_state_of(view);
    size_t count = state->hot_rows.count, rank = 0;
    if (!count) {
        browser_say(view->browser, "Nothing here has any cost");
        return;
    }
    while (rank < count && state->hot_rows.items[rank] != annotate_focus(state)->list.cursor)
        rank++;
    annotate_jump_to_row(
        state, state->hot_rows.items[step && rank < count ? (rank + count + step) % count : 0]);
}

static void step_function(struct view *view, int step)
{
    struct annotate_state *state = annotate_state_of(view);
    state->trail.count = 0;
    annotate_visit(state, (struct annotate_wish){
                              .step = step, .place = state->answer.place, .function = NO_ID});
}

static void cycle_mode(struct view *view, int value UNUSED)
{
    struct annotate_state *state = annotate_state_of(view);
    if (!has_source_lines(view) && state->has_source) {
        browser_say(view->browser, "No source lines: build with -g, or install the debug symbols");
        return;
    }
    state->marked_line = NO_ID;
    annotate_set_mode(state, state->options.mode == LISTING_SOURCE ? LISTING_ASSEMBLY
                                                                   : state->options.mode + 1);
}

static bool row_matches(const struct annotate_state *state, const struct listing *listing,
                        size_t index, struct listing_writer *writer)
{
    struct text *text = writer->context;
    text_clear(text);
    listing_write_label(listing, &listing->rows.items[index], writer);
    listing_write_text(listing, &listing->rows.items[index], writer);
    if (annotate_find(state, text_string(text)))
        return true;
    /* What is typed has one space where the columns have several. */
    size_t kept = 0;
    for (size_t i = 0; i < text->length; i++)
        if (text->bytes[i] != ' ' || !kept || text->bytes[kept - 1] != ' ')
            text->bytes[kept++] = text->bytes[i];
    text->length = kept;
    return annotate_find(state, text_string(text));
}

static bool find_match(struct annotate_state *state, int step)
{
    const struct annotate_pane *pane = annotate_focus(state);
    size_t count = pane->listing.rows.count, at = pane->list.cursor;
    struct text text = {0};
    struct listing_writer writer = listing_plain_writer(&text);
    bool found = false;
    for (size_t i = 0; i < count && !found; i++) {
        at = (at + count + step) % count;
        found = row_matches(state, &pane->listing, at, &writer);
    }
    if (found)
        annotate_jump_to_row(state, at);
    listing_writer_deinit(&writer);
    text_deinit(&text);
    return found;
}

static bool accept_search(void *context, const char *text, struct error *error)
{
    struct annotate_state *state = context;
    state->search = keep(state, text);
    return !*text || find_match(state, FORWARD) || error_set(error, "Not in this listing");
}

static void search(struct view *view, int step)
{
    struct annotate_state *state = annotate_state_of(view);
    if (!step || !*state->search)
        browser_prompt(view->browser,
                       &(struct prompt_request){
                           .label = "Search: ", .accept = accept_search, .context = state});
    else if (!find_match(state, step))
        browser_say(view->browser, "%s is not in this listing", state->search);
}

static bool accept_prefix(void *context, const char *text, struct error *error UNUSED)
{
    struct annotate_state *state = context;
    state->options.prefix = *text ? keep(state, text) : NULL;
    state->options.prefix_strip = 0;
    annotate_return_to(state, annotate_position(state));
    return true;
}

static void ask_for_prefix(struct view *view, int value UNUSED)
{
    struct annotate_state *state = annotate_state_of(view);
    browser_prompt(view->browser, &(struct prompt_request){.label = "Folder of the sources: ",
                                                           .initial = state->options.prefix,
                                                           .accept = accept_prefix,
                                                           .context = state});
}

static bool lacks_source_file(struct view *view)
{
    return has_source_lines(view) &&
           !annotate_state_of(view)->answer.annotation->sources.items[0].file->text;
}

static void toggle(struct view *view, int offset)
{
    bool *option = (bool *)((char *)&annotate_state_of(view)->options + offset);
    *option = !*option;
}

static void toggle_syntax(struct view *view, int offset)
{
    toggle(view, offset);
    annotate_return_to(annotate_state_of(view), annotate_position(annotate_state_of(view)));
}

static void toggle_scope(struct view *view, int offset)
{
    struct annotate_state *state = annotate_state_of(view);
    if (state->diff.old_costs)
        view->browser->question.shares = !view->browser->question.shares;
    else
        toggle(view, offset);
}

static void toggle_cycles(struct view *view, int offset)
{
    const struct annotation *annotation = annotate_state_of(view)->answer.annotation;
    if (annotation && annotation->timing.is_timed)
        toggle(view, offset);
    else
        browser_say(view->browser, "No timed branches here: record with perf record -b COMMAND");
}

static void cycle_unit(struct view *view, int value UNUSED)
{
    struct annotate_options *options = &annotate_state_of(view)->options;
    options->unit = (options->unit + 1) % COST_UNITS;
}

static void cycle_offsets(struct view *view, int value UNUSED)
{
    struct annotate_options *options = &annotate_state_of(view)->options;
    options->offsets = (options->offsets + 1) % OFFSET_CHOICES;
}

static bool has_hot_rows(struct view *view)
{
    return annotate_state_of(view)->hot_rows.count > 1;
}

static bool can_follow(struct view *view)
{
    const struct listing_row *row = annotate_cursor_row(annotate_state_of(view));
    return is_on_branch(view) || (row && row->kind == ROW_SOURCE && row->instruction != NO_ID);
}

#define OPTION(field) offsetof(struct annotate_options, field)

static const struct action rows[] = {
    {"follow", "follow a jump or call, or go between code and source", follow, .hint = "follow",
     .is_useful = can_follow},
    {"hottest", "go to the hottest instruction or line", go_to_hot, .hint = "hottest",
     .hint_rank = 2, .is_useful = has_hot_rows},
    {"next-hot", "go to the next hottest", go_to_hot, FORWARD, .hint = "next hot",
     .is_useful = has_hot_rows},
    {"previous-hot", "go to the next hotter", go_to_hot, .value = BACKWARD},
    {"listing", "show assembly, both, or source alone", cycle_mode, .hint = "source",
     .hint_rank = -2, .is_useful = has_source_lines},
    {"source-folder", "say where the sources are now", ask_for_prefix, .hint = "find sources",
     .hint_rank = -2, .is_useful = lacks_source_file},
    {"search", "search the listing", search, .hint = "search", .hint_rank = 1},
    {"next-match", "go to the next match", search, .value = FORWARD},
    {"previous-match", "go to the previous match", search, .value = BACKWARD},
    {"next-function", "show the next function by Self", step_function, FORWARD,
     .hint = "next function", .hint_rank = 2},
    {"previous-function", "show the previous function by Self", step_function, .value = BACKWARD},
    {"unit", "show percentages, periods or samples", cycle_unit, .hint = "unit", .hint_rank = 3},
    {"percent-scope", "percentages of the function, or of everything", toggle_scope,
     .value = OPTION(percent.global)},
    {"percent-base", "percentages of periods, or of samples", toggle,
     .value = OPTION(percent.hits)},
    {"line-numbers", "show or hide line numbers", toggle, .value = OPTION(hide_line_numbers)},
    {"locations", "show each instruction's file and line", toggle, .value = OPTION(locations)},
    {"arrows", "draw the arrow of the jump at the cursor", toggle, .value = OPTION(hide_arrows)},
    {"jump-sources", "show how many jumps lead to each label", toggle,
     .value = OPTION(jump_sources)},
    {"raw-form", "show addresses and operands as objdump does", toggle, .value = OPTION(raw_form)},
    {"offsets", "show offsets at labels, at calls too, or all", cycle_offsets, .value = 0},
    {"addresses", "show addresses or offsets", toggle, .value = OPTION(full_addresses)},
    {"bytes", "show each instruction's bytes", toggle, .value = OPTION(bytes)},
    {"syntax", "use AT&T or Intel syntax", toggle_syntax, .value = OPTION(intel_syntax)},
    {"cycle-ranges", "show the least and most cycles of each block", toggle_cycles,
     .value = OPTION(cycle_ranges)},
    {0},
};

const struct action_table annotate_actions = {"annotate", "Annotate", rows};
