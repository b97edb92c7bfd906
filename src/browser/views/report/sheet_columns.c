#include "browser/views/report/sheet_columns.h"

#include "browser/views/report/sheet_waits.h"

#include <math.h>

enum {
    MARGIN = 3,
    GAP = 2,
    BAR_WIDTH = 10,
    IPC_WIDTH = 20,
    MEAN_WIDTH = 8,
    NAMED_OBJECT_WIDTH = 32, /* of a heading such as "Symbol in libc.so.6" */
    NAME_BESIDE_WAITS = 26,  /* a bar of states needs its cells more */
    SCROLLING_KEY_WIDTH = 24,
    WIDEST_COLUMN = 1024,
    LONGEST_EVENT_HEADING = 14
};

static bool is_same_column(const struct column_name *a, const struct column_name *b)
{
    return a->kind == b->kind && a->metric == b->metric && a->key == b->key &&
           a->member == b->member;
}

static void add_column(struct sheet *sheet, struct column_name name, size_t index,
                       const char *heading, int width)
{
    /* A group's members, which can be thousands, never come twice. */
    for (size_t i = 0; name.member < 0 && i < sheet->columns.count; i++)
        if (is_same_column(&sheet->columns.items[i].name, &name))
            return;
    if (name.kind != SHEET_BAR)
        width = MAX(width, MIN(shown_width(heading), name.key ? INT_MAX : LONGEST_EVENT_HEADING));
    vec_push(&sheet->columns, {name, index, heading, .natural_width = width});
}

static void add_bar(struct sheet *sheet)
{
    add_column(sheet, (struct column_name){SHEET_BAR, .member = -1}, 0, "", BAR_WIDTH);
}

static const char *metric_heading(const struct row_plan *plan, enum metric_index metric)
{
    for (size_t key = 0; metric == METRIC_SELF_TIME && key < plan->key_count; key++)
        if (!strcmp(plan->keys[key]->heading, metrics[metric].screen_heading))
            return "Self time";
    bool is_only_time = metric == METRIC_CHILDREN_TIME && !plan->question->fields;
    return metrics[is_only_time ? METRIC_SELF_TIME : metric].screen_heading;
}

/* Time follows the column that orders the rows. */
static enum metric_index usual_time(const struct row_plan *plan)
{
    return plan->lead.metric && plan->lead.metric->needs_children ? METRIC_CHILDREN_TIME
                                                                  : METRIC_SELF_TIME;
}

static void add_metric(struct sheet *sheet, enum metric_index metric)
{
    const struct profile_event *event = scene_event(sheet->yardstick.scene);
    bool in_bytes = metrics[metric].unit == UNIT_TIME && event->counts_bytes;
    if (metrics[metric].unit == UNIT_TIME &&
        (!(event->counts_nanoseconds || in_bytes) || sheet->plan.mode != ROWS_OF_SAMPLES))
        return;
    if (metrics[metric].needs_children && !sheet->plan.children)
        return;
    struct text widest = {0};
    struct cost total = sheet->source->hists->totals[sheet->main_series];
    text_append_count(&widest, metric == METRIC_PERIOD ? total.period : total.samples);
    const int widths[] = {[UNIT_SHARE] = PERCENT_WIDTH,
                          [UNIT_COUNT] = (int)widest.length,
                          [UNIT_MEAN] = MEAN_WIDTH,
                          [UNIT_TIME] = TIME_WIDTH};
    bool is_first = !sheet->columns.count;
    add_column(sheet, (struct column_name){SHEET_METRIC, metric, NULL, -1}, sheet->main_series,
               in_bytes ? "Bytes" : metric_heading(&sheet->plan, metric),
               widths[metrics[metric].unit]);
    if (is_first && metrics[metric].unit == UNIT_SHARE)
        add_bar(sheet);
    text_deinit(&widest);
}

static void add_diff_columns(struct sheet *sheet)
{
    add_column(sheet, (struct column_name){SHEET_CHANGE, METRIC_OVERHEAD, NULL, -1}, 0, "Self",
               CHANGE_WIDTH);
    add_bar(sheet);
    add_column(sheet, (struct column_name){SHEET_GROWTH, .member = -1}, 0, "Growth", GROWTH_WIDTH);
    for (int side = 0; side < DIFF_SIDES; side++)
        add_column(sheet, (struct column_name){SHEET_METRIC, usual_time(&sheet->plan), NULL, side},
                   side, side == DIFF_OLD ? "Old" : "New", TIME_WIDTH);
    if (sheet->plan.children)
        add_column(sheet, (struct column_name){SHEET_CHANGE, METRIC_CHILDREN, NULL, -1}, 0,
                   "Children", CHANGE_WIDTH);
}

static void add_cost_columns(struct sheet *sheet)
{
    const struct row_plan *plan = &sheet->plan;
    const char *fields = sheet->question.fields;
    if (!fields && sheet->question.latency) {
        add_metric(sheet, METRIC_LATENCY);
        add_metric(sheet, METRIC_LATENCY_CHILDREN);
    } else if (!fields || *fields == '+') {
        add_metric(sheet, METRIC_OVERHEAD);
        add_metric(sheet, METRIC_CHILDREN);
        add_metric(sheet, plan->mode == ROWS_OF_SAMPLES ? usual_time(plan) : METRIC_SAMPLES);
    }
    for (size_t i = 0; i < plan->columns.count; i++)
        if (plan->columns.items[i].metric &&
            (fields || plan->columns.items[i].metric != &metrics[METRIC_CHILDREN] ||
             !sheet->question.latency))
            add_metric(sheet, plan->columns.items[i].metric - metrics);
    for (size_t i = 0; i < sheet->main_series; i++) {
        uint32_t event = sheet->series.items[i].event;
        add_column(sheet, (struct column_name){SHEET_METRIC, METRIC_OVERHEAD, NULL, (int)event}, i,
                   sheet->source->hists->profile->events[event].name, PERCENT_WIDTH);
    }
}

const char *sheet_key_heading(const struct sort_key *key)
{
    return key == dso_key ? "Object" : key->heading;
}

bool column_can_order(const struct sheet_column *column)
{
    enum sheet_column_kind kind = column->name.kind;
    return kind == SHEET_METRIC || kind == SHEET_KEY || kind == SHEET_CHANGE;
}

/* The N of COLUMN@N, or NO_ID. */
static uint32_t member_of(const struct sheet *sheet, const struct column_name *name)
{
    const struct scene *scene = sheet->yardstick.scene;
    if (name->member < 0)
        return NO_ID;
    return name->member - (scene->is_diff ? 0 : scene_event(scene)->leader);
}

void sheet_name_order(const struct sheet *sheet, const struct sheet_column *column,
                      struct text *out)
{
    const struct column_name *name = &column->name;
    text_append(out, name->key ? name->key->name : metrics[name->metric].name);
    if (name->member >= 0)
        text_printf(out, "@%u", member_of(sheet, name));
}

/* The first column orders the rows, unless the plan's lead is among the others. */
static void choose_order(struct sheet *sheet)
{
    const struct row_plan *plan = &sheet->plan;
    vec_each (column, &sheet->columns) {
        const struct column_name *name = &column->name;
        if (!column_can_order(column) || member_of(sheet, name) != plan->lead_member)
            continue;
        /* Another event or recording has just one column, whatever the metric. */
        if (name->member >= 0 ||
            (name->key ? name->key == plan->lead.key : &metrics[name->metric] == plan->lead.metric))
            sheet->order_column = column - sheet->columns.items;
    }
}

void sheet_choose_columns(struct sheet *sheet)
{
    const struct row_plan *plan = &sheet->plan;
    if (sheet->yardstick.scene->is_diff)
        add_diff_columns(sheet);
    else
        add_cost_columns(sheet);
    /* A hierarchy has one column for the keys of all its levels. */
    for (size_t key = 0; key < (plan->hierarchy ? 1 : plan->key_count); key++) {
        const struct sort_key *sort_key = plan->keys[key];
        add_column(sheet, (struct column_name){SHEET_KEY, 0, sort_key, -1}, key,
                   sheet_key_heading(sort_key), 0);
    }
    if (sheet->source->ipc)
        add_column(sheet, (struct column_name){SHEET_IPC, .member = -1}, 0, ipc_column->heading,
                   IPC_WIDTH);
    for (enum sheet_column_kind kind = SHEET_WAITS_IN; kind <= SHEET_WAKER; kind++)
        if (sheet_wants_wait_column(sheet, kind))
            add_column(sheet, (struct column_name){kind, .member = -1}, 0,
                       sheet_wait_key(kind)->heading, 0);
    choose_order(sheet);
}

void sheet_measure(struct sheet *sheet, size_t rows)
{
    enum { ROOM_FOR_UNSEEN = 32, HIERARCHY_WIDTH = 60 };
    const struct hists *hists = sheet->source->hists;
    const struct tree_node *root = &sheet->tree.root;
    struct text label = {0};
    vec_each (column, &sheet->columns) {
        if (column->name.kind != SHEET_KEY)
            continue;
        bool of_functions = key_groups_functions(column->name.key);
        if (sheet->plan.hierarchy || (of_functions && root->child_count > rows))
            column->natural_width = MAX(column->natural_width,
                                        sheet->plan.hierarchy ? HIERARCHY_WIDTH : ROOM_FOR_UNSEEN);
        for (size_t i = 0; i < MIN(rows, root->child_count); i++) {
            const struct hist_entry *entry = sheet_row_of(&root->children[i])->entry;
            text_clear(&label);
            const struct function *function =
                of_functions ? profile_function(hists->profile, entry->groups[column->index])
                             : NULL;
            const char *line =
                function ? own_rows_line(sheet->source->own, entry->groups[column->index]) : NULL;
            if (function)
                text_append_function(&label, function);
            else
                hists_label(hists, entry, column->index, &label);
            if (line)
                text_printf(&label, "  %s", line);
            column->natural_width = MAX(column->natural_width, shown_width(text_string(&label)) +
                                                                   (function && function->inlined));
        }
    }
    text_deinit(&label);
    sheet_measure_waits(sheet, rows);
    for (size_t i = 0; sheet->yardstick.scene->is_diff && i < root->child_count; i++) {
        const struct hist_values *values = sheet_row_of(&root->children[i])->entry->values;
        const struct cost costs[] = {values[DIFF_OLD].self, values[DIFF_NEW].self};
        sheet->largest_change =
            fmax(sheet->largest_change, fabs(yardstick_change(&sheet->yardstick, costs).period));
    }
}

static bool is_program(const char *object)
{
    return *object != '[' && !strstr(object, ".so");
}

void sheet_look_at(struct sheet *sheet, size_t first, size_t count)
{
    const struct row_plan *plan = &sheet->plan;
    const struct tree *tree = &sheet->tree;
    sheet->only_object = sheet->only_program = NO_ID;
    if (sheet->question.sort || sheet->question.default_sort || plan->hierarchy ||
        plan->key_count != 2 || plan->keys[0] != symbol_key || plan->keys[1] != dso_key ||
        sheet->columns.items[sheet->order_column].name.key == dso_key)
        return;
    size_t objects = 0, programs = 0;
    uint32_t object = NO_ID, program = NO_ID;
    for (size_t i = first; i < tree->rows.count && i - first < count; i++) {
        const struct hist_entry *entry = sheet_row_of(tree->rows.items[i])->entry;
        uint32_t name = (uint32_t)entry->groups[1];
        const struct function *function =
            profile_function(sheet->source->hists->profile, entry->groups[0]);
        if (!function->object && function_name(function)) /* a library's row names it already */
            continue;
        objects += name != object;
        object = name;
        if (name != program && is_program(profile_string(sheet->source->hists->profile, name))) {
            programs++;
            program = name;
        }
    }
    sheet->only_object = objects == 1 ? object : NO_ID;
    sheet->only_program = programs == 1 ? program : NO_ID;
}

static int place_columns(struct sheet *sheet)
{
    int x = MARGIN;
    vec_each (column, &sheet->columns) {
        bool is_near_bar = column->name.kind == SHEET_BAR ||
                           (column > sheet->columns.items && column[-1].name.kind == SHEET_BAR &&
                            column[-1].width);
        if (column->width && column > sheet->columns.items)
            x += is_near_bar ? 1 : GAP;
        column->x = x;
        x += column->width;
    }
    return x + 1;
}

enum column_sort { NAMES, OTHER_KEYS, BARS };

static bool is_of_sort(const struct sheet *sheet, const struct sheet_column *column,
                       enum column_sort sort)
{
    if (column->name.kind != SHEET_KEY)
        return sort == BARS && column->name.kind == SHEET_BAR;
    if (column->name.key->is_never_cut && !sheet->plan.hierarchy)
        return false;
    bool is_name = key_groups_functions(column->name.key) || sheet->plan.key_count == 1 ||
                   sheet->plan.hierarchy;
    return sort == (is_name ? NAMES : OTHER_KEYS);
}

/* Takes up to EXCESS cells from the widest columns of one sort, leaving each LEAST. */
static void narrow(struct sheet *sheet, enum column_sort sort, int least, int excess)
{
    while (excess > 0) {
        struct sheet_column *widest = NULL;
        vec_each (column, &sheet->columns)
            if (is_of_sort(sheet, column, sort) && column->width > (widest ? widest->width : least))
                widest = column;
        if (!widest)
            return;
        int step = MAX(MIN(excess, widest->width - least) / 4, 1);
        widest->width -= step;
        excess -= step;
    }
}

void sheet_lay_out(struct sheet *sheet, int width)
{
    /* What gives way, in order. Whatever still does not fit scrolls sideways. */
    static const struct {
        enum column_sort sort;
        int least;
    } steps[] = {
        {OTHER_KEYS, 28}, {NAMES, 60}, {OTHER_KEYS, 17}, {BARS, 6},   {NAMES, 44},
        {OTHER_KEYS, 10}, {NAMES, 24}, {BARS, 0},        {NAMES, 16},
    };
    vec_each (column, &sheet->columns)
        column->width = column->name.key == dso_key && sheet->only_object != NO_ID
                            ? 0
                            : MIN(column->natural_width, WIDEST_COLUMN);
    if (sheet->only_object != NO_ID)
        vec_each (column, &sheet->columns)
            if (column->name.key == symbol_key)
                column->width = MAX(column->width, NAMED_OBJECT_WIDTH);
    sheet->is_uncut = width == LIST_PRINT_WIDTH;
    if (sheet->plan.hierarchy && vec_last(&sheet->columns)->name.kind == SHEET_KEY)
        vec_last(&sheet->columns)->width = width;
    if (sheet->source->waits) {
        sheet_make_room_for_waits(sheet, width);
        narrow(sheet, NAMES, NAME_BESIDE_WAITS, place_columns(sheet) - width);
    }
    for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
        narrow(sheet, steps[i].sort, steps[i].least, place_columns(sheet) - width);
    if (place_columns(sheet) <= width || sheet->plan.key_count < 3)
        return;
    /* It scrolls anyway, so squeezing would only cost the labels their sense. */
    vec_each (column, &sheet->columns)
        if (column->name.kind == SHEET_KEY)
            column->width = MAX(column->width, MIN(column->natural_width, SCROLLING_KEY_WIDTH));
    place_columns(sheet);
}
