/* The Annotate view: which function it shows, and where its cursor lands. */
#include "browser/views/annotate/annotate_view.h"

#include "browser/views/annotate/annotate_actions.h"
#include "browser/views/annotate/annotate_draw.h"

#include <sys/stat.h>

/* Indexing more debug information than this takes a moment, so the assembly is shown first. */
enum { QUICK_DEBUG_SIZE = 32 << 20 };

enum landing { LAND_ON_HOTTEST, LAND_ON_PLACE, LAND_WHERE_IT_WAS };

struct request {
    struct annotate_query query;
    struct annotate_state *state;
    enum landing landing;
    uint32_t line;
};

static void ask(struct annotate_state *state, struct annotate_wish wish, enum landing landing,
                uint32_t line);

struct annotate_pane *annotate_focus(struct annotate_state *state)
{
    bool in_source = state->options.mode == LISTING_SOURCE && state->source.listing.rows.count;
    return in_source ? &state->source : &state->code;
}

const struct listing_row *annotate_cursor_row(struct annotate_state *state)
{
    const struct annotate_pane *pane = annotate_focus(state);
    return pane->list.cursor < pane->listing.rows.count
               ? &pane->listing.rows.items[pane->list.cursor]
               : NULL;
}

/* In source mode, the other pane stays at the last line that had code. */
static uint32_t cursor_instruction(const struct annotate_state *state)
{
    const struct listing *listing = &state->code.listing;
    return listing->rows.items[MIN(state->code.list.cursor, listing->rows.count - 1)].instruction;
}

struct annotate_position annotate_position(struct annotate_state *state)
{
    const struct annotate_answer *answer = &state->answer;
    struct annotate_position position = {answer->place, answer->function, state->options.mode,
                                         NO_ID};
    const struct listing_row *row = annotate_cursor_row(state);
    if (row) {
        position.place.offset =
            function_code_offset(&answer->annotation->code, cursor_instruction(state));
        position.line = row->kind == ROW_SOURCE ? row->line : NO_ID;
    }
    return position;
}

void annotate_link_panes(struct annotate_state *state)
{
    const struct listing_row *row = annotate_cursor_row(state);
    if (!row || annotate_focus(state) != &state->source)
        return;
    state->marked_line = row->kind == ROW_SOURCE ? row->line : NO_ID;
    if (row->instruction != NO_ID &&
        !annotation_stems_from(state->answer.annotation, cursor_instruction(state), row->line))
        list_jump(&state->code.list, state->code.listing.row_of[row->instruction]);
}

void annotate_jump_to_row(struct annotate_state *state, size_t row)
{
    list_jump(&annotate_focus(state)->list, row);
    annotate_link_panes(state);
}

static int hottest_first(const void *left, const void *right, void *context)
{
    const struct listing *listing = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return compare_heat(listing_row_costs(listing, &listing->rows.items[b]),
                        listing_row_costs(listing, &listing->rows.items[a]),
                        listing->annotation->series_count)
               ?: COMPARE(a, b);
}

static void rank_rows(struct annotate_state *state)
{
    struct listing *listing = &annotate_focus(state)->listing;
    state->hot_rows.count = 0;
    vec_each (row, &listing->rows)
        if (row->kind != ROW_UNPLACED && listing_row_sum(listing, row).inclusive.samples)
            vec_push(&state->hot_rows, row - listing->rows.items);
    if (state->hot_rows.count)
        qsort_r(state->hot_rows.items, state->hot_rows.count, sizeof(uint32_t), hottest_first,
                listing);
}

static void drop_listings(struct annotate_state *state)
{
    listing_deinit(&state->code.listing);
    listing_deinit(&state->source.listing);
    source_diff_deinit(&state->diff);
    state->hot_rows.count = 0;
}

/* Keeps the cursor at the same height on the screen, so that the eye need not search for it. */
static void place_cursor(struct list *list, size_t row, bool steady)
{
    size_t height = list->cursor - MIN(list->top, list->cursor);
    list_jump(list, row);
    if (steady)
        list->top = row - MIN(height, row);
}

/* LINE, unless it is NO_ID, picks among the lines that an inlined instruction stems from. */
static void lay_out(struct annotate_state *state, size_t instruction, uint32_t line, bool steady)
{
    const struct annotation *annotation = state->answer.annotation;
    enum listing_mode mode = state->options.mode;
    drop_listings(state);
    listing_init(&state->code.listing, annotation, &state->options,
                 mode == LISTING_MIXED ? mode : LISTING_ASSEMBLY);
    place_cursor(&state->code.list, state->code.listing.row_of[instruction], steady);
    if (mode == LISTING_SOURCE && annotation->lines.count) {
        struct listing *source = &state->source.listing;
        listing_init(source, annotation, &state->options, mode);
        size_t at = source->row_of[instruction] == NO_ID ? 0 : source->row_of[instruction];
        vec_each (row, &source->rows)
            if (line != NO_ID && row->kind == ROW_SOURCE && row->line == line)
                at = row - source->rows.items;
        place_cursor(&state->source.list, at, steady);
        if (state->answer.old)
            source_diff_init(&state->diff, source, state->answer.old);
    }
    rank_rows(state);
    annotate_link_panes(state);
}

void annotate_set_mode(struct annotate_state *state, enum listing_mode mode)
{
    state->options.mode = mode;
    state->picks_mode = false;
    if (state->answer.annotation)
        lay_out(state, cursor_instruction(state), NO_ID, true);
}

static size_t hottest_instruction(const struct annotation *annotation)
{
    size_t best = 0;
    for (size_t i = 1; i < annotation->count; i++)
        if (compare_heat(annotation_costs(annotation, i), annotation_costs(annotation, best),
                         annotation->series_count) > 0)
            best = i;
    return best;
}

/* The line of the user's that costs most with what it calls, where the hottest instruction is a
 * library's that was inlined there; or else NO_ID. */
static uint32_t own_line_above(const struct annotation *annotation, size_t hottest)
{
    uint32_t line = annotation_line_of(annotation, hottest), best = NO_ID;
    if (line == NO_ID || !annotation->lines.items[line].is_library)
        return NO_ID;
    for (uint32_t i = 0; i < annotation->lines.count; i++)
        if (!annotation->lines.items[i].is_library &&
            (best == NO_ID || annotation_line_costs(annotation, i)->inclusive.period >
                                  annotation_line_costs(annotation, best)->inclusive.period))
            best = i;
    return best;
}

static bool wants_own_line(const struct annotate_state *state)
{
    return filters_have(&state->answer.scene->selection->filters, FILTER_OWN_CODE);
}

static void land(struct annotate_state *state, const struct request *request,
                 struct annotate_position before)
{
    const struct annotate_answer *answer = &state->answer;
    bool stays = request->landing == LAND_WHERE_IT_WAS;
    size_t index = function_code_find(&answer->annotation->code,
                                      stays ? before.place.offset : answer->place.offset);
    if (!stays) {
        state->marked_line = NO_ID;
        state->code.list.top = state->source.list.top = 0;
        state->code.list.shift = state->source.list.shift = 0;
    }
    size_t hottest = hottest_instruction(answer->annotation);
    bool is_guest = answer->annotation->guest && index != SIZE_MAX;
    uint32_t own_line = is_guest ? NO_ID : own_line_above(answer->annotation, hottest);
    bool is_own_code = wants_own_line(state);
    if (state->picks_mode && (request->landing == LAND_ON_HOTTEST || (stays && is_own_code)))
        state->options.mode = is_own_code || own_line != NO_ID ? LISTING_SOURCE : LISTING_MIXED;
    /* The place of an inlined function is the hottest of its own. */
    if ((request->landing != LAND_ON_HOTTEST || answer->annotation->guest) && index != SIZE_MAX) {
        lay_out(state, index, stays ? before.line : request->line, stays);
        return;
    }
    lay_out(state, hottest, own_line, false);
    if (annotate_focus(state) == &state->source && state->hot_rows.count && own_line == NO_ID)
        annotate_jump_to_row(state, state->hot_rows.items[0]);
}

static void finish(void *data)
{
    struct request *request = data;
    struct annotate_state *state = request->state;
    struct browser *browser = state->view.browser;
    struct annotate_answer *answer = &request->query.answer;
    if (answer->is_past_the_end) {
        browser_say(browser, "No %s function has code",
                    request->query.wish.step > 0 ? "colder" : "hotter");
        return;
    }
    struct annotate_position before =
        state->resumed.place.object ? state->resumed : annotate_position(state);
    state->resumed = (struct annotate_position){0};
    drop_listings(state);
    annotate_answer_deinit(&state->answer);
    state->answer = *answer;
    *answer = (struct annotate_answer){0};
    state->has_source = request->query.with_source;
    if (view_is_on_screen(&state->view) && state->answer.function != NO_ID &&
        state->answer.function != browser->selected.function) {
        browser_select(browser, state->answer.function);
        state->asked = browser->selected;
    }
    if (!state->answer.annotation)
        return;
    land(state, request, before);
    if (!state->has_source)
        ask(state,
            (struct annotate_wish){.place = state->answer.place,
                                   .function = state->answer.function},
            request->landing == LAND_ON_HOTTEST && wants_own_line(state) ? LAND_ON_HOTTEST
                                                                         : LAND_WHERE_IT_WAS,
            NO_ID);
}

static void run(void *data, struct job *job)
{
    annotate_query_run(&((struct request *)data)->query, job);
}

static void destroy_request(void *data)
{
    annotate_answer_deinit(&((struct request *)data)->query.answer);
    free(data);
}

static bool source_comes_quickly(const struct annotate_state *state, struct annotate_wish wish)
{
    struct object *object = wish.place.object;
    if (!object && wish.function != NO_ID)
        object = profile_function(state->view.browser->profile, wish.function)->object;
    if (!object || object == state->answer.place.object)
        return true;
    const struct object_status *status = object_status(object);
    const char *path = status->debug_path ?: status->path;
    struct stat file;
    return !path || stat(path, &file) || file.st_size <= QUICK_DEBUG_SIZE;
}

static void ask(struct annotate_state *state, struct annotate_wish wish, enum landing landing,
                uint32_t line)
{
    static const struct task_class class = {run, finish, destroy_request};
    struct browser *browser = state->view.browser;
    struct request *request = NEW(struct request, 1);
    *request = (struct request){
        .query = {.cache = &state->cache,
                  .scene_serial = state->scene_serial,
                  .wish = wish,
                  .options = state->options,
                  .no_group = browser->question.grouping == GROUP_NONE,
                  .with_source = source_comes_quickly(state, wish),
                  .answer = {.scene = scene_hold(state->asked_scene), .function = NO_ID}},
        .state = state,
        .landing = landing,
        .line = line,
    };
    view_query(&state->view, &class, request);
}

void annotate_visit(struct annotate_state *state, struct annotate_wish wish)
{
    struct function_bounds bounds;
    /* Power's calls skip a few instructions of the function's entry. */
    enum { LONGEST_ENTRY = 8 };
    bool into_middle = !wish.step && !wish.linked_name && function_bounds_at(wish.place, &bounds) &&
                       wish.place.offset - bounds.start > LONGEST_ENTRY;
    ask(state, wish, into_middle ? LAND_ON_PLACE : LAND_ON_HOTTEST, NO_ID);
}

void annotate_return_to(struct annotate_state *state, struct annotate_position position)
{
    state->options.mode = position.mode;
    ask(state, (struct annotate_wish){.place = position.place, .function = position.function},
        LAND_ON_PLACE, position.line);
}

static void refresh(struct view *view)
{
    struct annotate_state *state = annotate_state_of(view);
    struct browser *browser = view->browser;
    struct selected selected = browser->selected;
    bool resumes = state->resumed.place.object;
    bool same_function = (state->asked_scene || resumes) &&
                         selected.function == state->asked.function &&
                         (selected.frame == NO_ID || selected.frame == state->asked.frame);
    if (same_function && state->answer.scene == browser->scene &&
        state->asked_grouping == browser->question.grouping)
        return;
    state->asked_grouping = browser->question.grouping;
    if (state->asked_scene != browser->scene) {
        scene_release(state->asked_scene);
        state->asked_scene = scene_hold(browser->scene);
        state->scene_serial++;
    }
    state->asked = selected;
    struct annotate_wish wish = {.function = selected.function};
    if (same_function && (state->answer.annotation || resumes) &&
        (state->trail.count || state->answer.function == selected.function)) {
        ask(state,
            (struct annotate_wish){.place = state->answer.place,
                                   .function = state->answer.function},
            LAND_WHERE_IT_WAS, NO_ID);
        return;
    }
    state->trail.count = 0;
    if (selected.frame != NO_ID) {
        const struct frame *frame = profile_frame(browser->profile, selected.frame);
        wish.place = (struct code_place){frame->object, frame_lookup_offset(frame)};
    }
    ask(state, wish, selected.frame == NO_ID ? LAND_ON_HOTTEST : LAND_ON_PLACE, NO_ID);
}

static struct view *create(struct browser *browser)
{
    struct annotate_state *state = NEW(struct annotate_state, 1);
    state->options = *browser->request->annotate;
    state->picks_mode = !state->options.mode && !browser->question.is_diff;
    if (!state->options.mode)
        state->options.mode = browser->question.is_diff ? LISTING_SOURCE : LISTING_MIXED;
    state->answer.function = state->asked.function = state->marked_line = NO_ID;
    state->search = "";
    struct annotate_pane *panes[] = {&state->code, &state->source};
    for (size_t i = 0; i < ARRAY_SIZE(panes); i++)
        *panes[i] = (struct annotate_pane){
            .state = state, .list = {.class = &annotate_rows_class, .context = panes[i]}};
    return &state->view;
}

static void destroy(struct view *view)
{
    struct annotate_state *state = annotate_state_of(view);
    drop_listings(state);
    annotate_answer_deinit(&state->answer);
    annotate_cache_deinit(&state->cache);
    scene_release(state->asked_scene);
    string_pool_deinit(&state->typed);
    vec_deinit(&state->hot_rows);
    vec_deinit(&state->trail);
    free(state);
}

static void migrate(struct view *view, struct succession *succession)
{
    struct annotate_state *state = annotate_state_of(view);
    struct code_place place = state->answer.place;
    function_id function = successor_of(succession, state->answer.function);
    if (state->answer.annotation)
        state->resumed = annotate_position(state);
    drop_listings(state);
    annotate_answer_deinit(&state->answer);
    annotate_cache_forget_scene(&state->cache);
    scene_release(state->asked_scene);
    state->asked_scene = NULL;
    state->asked = (struct selected){successor_of(succession, state->asked.function), NO_ID, NO_ID};
    if (!succession_keeps_objects(succession)) {
        annotate_cache_deinit(&state->cache);
        state->cache = (struct annotate_cache){0};
        state->resumed = (struct annotate_position){0};
        state->trail.count = 0;
    }
    if (state->resumed.place.object)
        state->answer = (struct annotate_answer){.place = place, .function = function};
    vec_each (position, &state->trail)
        position->function = successor_of(succession, position->function);
}

static struct list *focused_list(struct view *view)
{
    return &annotate_focus(annotate_state_of(view))->list;
}

static void print_name(struct view *view, struct text *out)
{
    /* The browser would cut a longer name at its end. */
    enum { LONGEST_STEM = 100 };
    const struct annotation *annotation = annotate_state_of(view)->answer.annotation;
    if (annotation)
        text_printf(out, "%.*s.annotation", LONGEST_STEM, annotation->name);
}

static const struct annotate_options *listing(struct view *view)
{
    return &annotate_state_of(view)->options;
}

const struct view_class annotate_view = {
    .name = "annotate",
    .title = "Annotate",
    .actions = {&annotate_actions},
    .function_keys = FUNCTION_KEYS_LAST,
    VIEW_METHODS(create, destroy, refresh, migrate, annotate_draw),
    .list = focused_list,
    .move = annotate_move,
    .back = annotate_back,
    .print = annotate_print,
    .print_name = print_name,
    .listing = listing,
};
