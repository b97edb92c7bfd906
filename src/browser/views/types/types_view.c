/* The Types view: the cost of each type, which opens to its layout, whose fields open to the
 * instructions that touch them. */
#include "browser/views/types/type_rows.h"

#include "arch/data_step.h"
#include "browser/kit/format.h"
#include "model/memory/data_address.h"
#include "model/memory/type_keys.h"

#include <inttypes.h>

enum { CALLERS_SHOWN = 5, SITES_WITH_LINES = 2000 };

static struct types_view *own(struct view *view)
{
    return (struct types_view *)view;
}

static void enter_level(struct types_view *view, enum type_level level, size_t cursor)
{
    view->level = level;
    view->lists[level] =
        (struct list){.class = &type_lists[level], .context = view, .centre = true};
    list_jump(&view->lists[level], cursor);
    types_select(view);
}

static void open_code(struct types_view *view, uint64_t start, uint64_t end)
{
    view->code.count = 0;
    vec_each (site, &view->type->sites) {
        if (!site_is_within(site, start, end))
            continue;
        size_t count = MIN(site->callers.count, CALLERS_SHOWN);
        vec_push(&view->code, {site});
        for (size_t i = 0; i < count; i++)
            vec_push(&view->code, {site, &site->callers.items[i], i + 1 == count});
    }
    if (view->code.count)
        enter_level(view, OF_CODE, 0);
    else
        browser_say(view->view.browser, "No sample touches these bytes");
}

static bool is_worth_opening(const void *context, const struct layout_row *row)
{
    const struct types_view *view = context;
    return view->opens_all || type_cost_within(view->type, row->offset, row->end).all.samples;
}

static void lay_out(struct types_view *view)
{
    layout_rows rows = type_layout(
        view->type->type, &(struct layout_request){view->line_size, is_worth_opening, view});
    vec_each (row, &rows)
        if (row->kind != LAYOUT_CLOSE)
            vec_push(&view->layout, *row);
    vec_deinit(&rows);
}

static void open_field(struct types_view *view)
{
    const struct layout_row *row = &view->layout.items[view->lists[OF_FIELDS].cursor];
    open_code(view, row->offset, row->type ? row->end : row->offset + row->size);
}

static void open_type(struct types_view *view)
{
    view->type = &view->costs.types.items[view->lists[OF_TYPES].cursor];
    view->layout.count = 0;
    if (!view->type->type || !type_has_fields(view->type->type))
        return open_code(view, 0, UINT64_MAX);
    lay_out(view);
    size_t hottest = 0;
    uint64_t most = 0;
    vec_each (row, &view->layout) {
        uint64_t period = row->kind == LAYOUT_FIELD
                              ? type_cost_within(view->type, row->offset, row->end).all.period
                              : 0;
        hottest = period > most ? (size_t)(row - view->layout.items) : hottest;
        most = MAX(most, period);
    }
    enter_level(view, OF_FIELDS, hottest);
}

static void note_place(struct types_view *view)
{
    struct types_place *place = &view->place;
    *place = (struct types_place){view->level};
    memcpy(place->lists, view->lists, sizeof view->lists);
    if (view->level != OF_TYPES && view->layout.count) {
        const struct layout_row *row = &view->layout.items[view->lists[OF_FIELDS].cursor];
        place->field_offset = row->offset;
        place->field_depth = row->depth;
        place->field_kind = row->kind;
    }
    if (view->level == OF_CODE) {
        const struct code_row *row = &view->code.items[view->lists[OF_CODE].cursor];
        place->site_distance = row->site->distance;
        place->site_line = row->site->line;
        place->rows_below_site = row->caller ? row->caller - row->site->callers.items + 1 : 0;
    }
}

static void return_to_row(struct types_view *view, size_t row)
{
    view->lists[view->level] = view->place.lists[view->level];
    list_follow(&view->lists[view->level], row);
}

/* The wanted type has just been opened. */
static void return_to_place(struct types_view *view)
{
    const struct types_place *place = &view->place;
    for (size_t i = 0; view->level == OF_FIELDS && i < view->layout.count; i++) {
        const struct layout_row *row = &view->layout.items[i];
        if (row->offset != place->field_offset || row->depth != place->field_depth ||
            row->kind != place->field_kind || !place->lists[OF_FIELDS].class)
            continue;
        return_to_row(view, i);
        if (place->level == OF_CODE)
            open_field(view);
        break;
    }
    for (size_t i = 0; view->level == OF_CODE && place->level == OF_CODE && i < view->code.count;
         i++) {
        const struct access_site *site = view->code.items[i].site;
        if (site->distance != place->site_distance || site->line != place->site_line)
            continue;
        return_to_row(view,
                      i + MIN(place->rows_below_site, MIN(site->callers.count, CALLERS_SHOWN)));
        break;
    }
}

/* A row's label of a field or a cache line begins with the name of its type. */
static void go_to_wanted(struct types_view *view)
{
    for (size_t i = 0; view->wanted && i < view->costs.types.count; i++) {
        const char *name = view->costs.types.items[i].name, *rest = view->wanted + strlen(name);
        if (strncmp(view->wanted, name, strlen(name)) ||
            (*rest && strncmp(rest, " +", 2) && strncmp(rest, ": ", 2)))
            continue;
        enter_level(view, OF_TYPES, i);
        if (view->place.lists[OF_TYPES].class)
            return_to_row(view, i);
        if (view->opens_wanted)
            open_type(view);
        if (view->place.level != OF_TYPES)
            return_to_place(view);
        break;
    }
    free(view->wanted);
    view->wanted = NULL;
}

static void drop_answer(struct types_view *view)
{
    if (!view->wanted && view->costs.types.count) {
        view->wanted = xstrdup(view->costs.types.items[view->lists[OF_TYPES].cursor].name);
        view->opens_wanted = view->level != OF_TYPES;
        note_place(view);
    }
    type_costs_deinit(&view->costs);
    scene_release(view->shown);
    view->shown = NULL;
    enter_level(view, OF_TYPES, 0);
}

struct query {
    struct types_view *view;
    struct scene *scene;
    struct type_costs costs;
    bool is_whole;
};

static void run_query(void *data, struct job *job)
{
    struct query *query = data;
    const struct profile *profile = query->scene->profile;
    query->is_whole =
        type_costs_init(&query->costs, query->scene->selection, query->scene->series, job);
    vec_each (type, &query->costs.types)
        for (size_t i = 0; i < MIN(type->sites.count, SITES_WITH_LINES) && !job_cancelled(job);
             i++) {
            struct access_site *site = &type->sites.items[i];
            const struct frame *frame = profile_frame(profile, site->frame);
            const struct symbol *symbol = frame_symbol(frame);
            site->distance = symbol ? frame->offset - symbol->start : 0;
            if (!profile_source_line(profile, site->frame, &site->file, &site->line))
                site->file = NULL;
        }
}

static void finish_query(void *data)
{
    struct query *query = data;
    struct types_view *view = query->view;
    if (!query->is_whole)
        return;
    drop_answer(view);
    view->costs = query->costs;
    view->shown = scene_hold(query->scene);
    view->line_size = cache_line_size(query->scene->profile->inputs[0]);
    query->costs = (struct type_costs){0};
    go_to_wanted(view);
    types_select(view);
}

static void destroy_query(void *data)
{
    struct query *query = data;
    type_costs_deinit(&query->costs);
    scene_release(query->scene);
    free(query);
}

static void refresh(struct view *base)
{
    static const struct task_class class = {run_query, finish_query, destroy_query};
    struct types_view *view = own(base);
    const struct browser *browser = base->browser;
    if (browser->selected.data_key && is_type_key(browser->selected.data_key)) {
        free(view->wanted);
        view->wanted = xstrdup(profile_string(browser->profile, browser->selected.data_label));
        view->opens_wanted = true;
        view->place = (struct types_place){OF_TYPES};
    }
    if (view->shown == browser->scene) {
        go_to_wanted(view);
        types_select(view);
        return;
    }
    struct query *query = NEW(struct query, 1);
    *query = (struct query){view, scene_hold(browser->scene)};
    view_query(base, &class, query);
}

static void open_row(struct view *base, int value UNUSED)
{
    struct types_view *view = own(base);
    if (view->level == OF_TYPES && view->costs.types.count) {
        open_type(view);
    } else if (view->level == OF_FIELDS) {
        open_field(view);
    } else if (view->level == OF_CODE) {
        browser_show(base->browser, "annotate");
    }
}

static bool shows_fields(struct view *base)
{
    return own(base)->level == OF_FIELDS;
}

static void toggle_nested(struct view *base, int value UNUSED)
{
    own(base)->opens_all ^= true;
    if (shows_fields(base))
        open_type(own(base));
}

static const struct action_table actions = {
    "types", "Types",
    (const struct action[]){
        {"open", "open a type, a field or an instruction", open_row, .hint = "open"},
        {"nested", "list the nested fields without cost, or not", toggle_nested, .hint = "nested",
         .hint_rank = 2, .is_useful = shows_fields},
        {0},
    }};

static void describe(const struct types_view *view, struct line *out)
{
    if (view->level == OF_TYPES) {
        line_add(out, ROLE_STRONG, " Data by type");
        line_printf(out, ROLE_NORMAL, "  unknown for %.1f%%",
                    100 * share_of(view->costs.unknown.period, view->costs.all.period));
        return;
    }
    line_printf(out, ROLE_STRONG, " %s", view->type->name);
    const struct layout_row *field =
        view->layout.count ? &view->layout.items[view->lists[OF_FIELDS].cursor] : NULL;
    if (view->level == OF_CODE && field && field->member)
        line_printf(out, ROLE_STRONG, " → %s", field->member->name);
    if (view->level != OF_FIELDS)
        return;
    uint64_t size = view->type->type->size, in_holes = 0;
    vec_each (row, &view->layout)
        in_holes += row->kind == LAYOUT_HOLE && row->depth == 1 ? row->size : 0;
    line_printf(out, ROLE_NORMAL,
                "  %" PRIu64 " bytes, %" PRIu64 " in holes, %" PRIu64 " cache line%s", size,
                in_holes, howmany(size, view->line_size), size > view->line_size ? "s" : "");
}

static struct list *list_of(struct view *base)
{
    return &own(base)->lists[own(base)->level];
}

static const char *caveat_of(const struct types_view *view)
{
    const struct profile_event *event = scene_event(view->shown);
    if (event->is_derived)
        return "Waits touch no data, and count as unknown: choose the CPU's event";
    if (view->costs.unknown.samples == view->costs.all.samples)
        return "Types come from debug information: build with -g";
    return event_is_exact(event) ? NULL : SKID_NOTE;
}

static void draw(struct view *base, struct canvas canvas)
{
    struct types_view *view = own(base);
    if (!view->shown)
        return;
    if (!view->costs.types.count)
        return draw_emptiness(base->browser, view->shown, canvas);
    struct line line = {0};
    describe(view, &line);
    canvas_line(canvas_take_top(&canvas, 1), 0, 0, &line);
    line_deinit(&line);
    const char *caveat = caveat_of(view);
    if (caveat)
        canvas_text(canvas_take_top(&canvas, 1), 1, 0, ROLE_WARNING, caveat);
    list_draw(list_of(base), canvas);
}

static bool back(struct view *base)
{
    struct types_view *view = own(base);
    if (view->level == OF_TYPES)
        return false;
    view->level = view->level == OF_CODE && view->layout.count ? OF_FIELDS : OF_TYPES;
    types_select(view);
    return true;
}

static bool exists(const struct browser *browser)
{
    return !browser->question.is_diff && arch_has_data_steps(browser->profile->inputs[0]->arch) &&
           !browser->profile->inputs[0]->imported_from;
}

static bool is_offered(const struct view *view)
{
    return event_is_exact(&view->browser->profile->events[view->browser->event]);
}

static struct view *create(struct browser *browser UNUSED)
{
    struct types_view *view = NEW(struct types_view, 1);
    view->lists[OF_TYPES] = (struct list){.class = &type_lists[OF_TYPES], .context = view};
    return &view->view;
}

static void migrate(struct view *base, struct succession *succession UNUSED)
{
    drop_answer(own(base));
}

static void destroy(struct view *base)
{
    struct types_view *view = own(base);
    drop_answer(view);
    vec_deinit(&view->layout);
    vec_deinit(&view->code);
    free(view->wanted);
    free(view);
}

const struct view_class types_view = {
    .name = "types",
    .title = "Types",
    .actions = {&actions},
    .function_keys = FUNCTION_KEYS_LAST,
    .exists = exists,
    .is_offered = is_offered,
    VIEW_METHODS(create, destroy, refresh, migrate, draw),
    .list = list_of,
    .back = back,
};
