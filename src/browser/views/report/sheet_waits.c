#include "browser/views/report/sheet_waits.h"

#include "model/keys/wait_keys.h"

enum { NARROW_SCREEN = 110, WIDE_SCREEN = 140, NARROW_CALL_WIDTH = 18, WIDEST_LABEL = 40 };

bool sheet_find_waits(struct sheet *sheet, struct job *job)
{
    struct sheet_source *source = sheet->source;
    if (!scene_event(source->scene)->is_derived || source->scene->is_diff ||
        sheet->plan.mode != ROWS_OF_SAMPLES)
        return true;
    source->waits = row_waits_create(source->hists, sheet->main_series, job);
    return source->waits;
}

const struct sort_key *sheet_wait_key(enum sheet_column_kind kind)
{
    return kind == SHEET_WAITS_IN ? wait_call_key : kind == SHEET_WAKER ? waker_key : NULL;
}

bool sheet_wants_wait_column(const struct sheet *sheet, enum sheet_column_kind kind)
{
    return sheet->source->waits && !sheet->plan.hierarchy && !sheet->question.fields &&
           !row_plan_has_key(&sheet->plan, sheet_wait_key(kind)) &&
           strcmp(scene_event(sheet->source->scene)->name, wait_event_names[WAIT_WAKERS]);
}

static void append_label(const struct sheet *sheet, enum sheet_column_kind kind,
                         const struct hist_entry *entry, struct text *out)
{
    const struct profile *profile = sheet->source->hists->profile;
    struct row_wait wait = row_wait_of(sheet->source->waits, entry);
    if (kind == SHEET_WAITS_IN && wait.call != NO_ID)
        text_append_function(out, profile_function(profile, (function_id)wait.call));
    if (kind == SHEET_WAKER && wait.waker != NO_ID)
        waker_key->label(waker_key, profile, wait.waker, out);
}

void sheet_measure_waits(struct sheet *sheet, size_t rows)
{
    const struct tree_node *root = &sheet->tree.root;
    struct text label = {0};
    vec_each (column, &sheet->columns) {
        if (!sheet_wait_key(column->name.kind))
            continue;
        int widest = 0;
        for (size_t i = 0; i < MIN(rows, root->child_count); i++, text_clear(&label)) {
            append_label(sheet, column->name.kind, sheet_row_of(&root->children[i])->entry, &label);
            widest = MAX(widest, shown_width(text_string(&label)));
        }
        column->natural_width = widest ? MAX(widest, shown_width(column->heading)) : 0;
    }
    text_deinit(&label);
}

void sheet_make_room_for_waits(struct sheet *sheet, int width)
{
    bool is_narrow = width < NARROW_SCREEN, has_calls = false;
    vec_each (column, &sheet->columns) {
        has_calls |= column->name.kind == SHEET_WAITS_IN && column->width;
        if (sheet_wait_key(column->name.kind) && width != LIST_PRINT_WIDTH)
            column->width =
                MIN(column->width, width < WIDE_SCREEN ? NARROW_CALL_WIDTH : WIDEST_LABEL);
        if (column->name.kind == SHEET_WAKER && width < WIDE_SCREEN)
            column->width = 0;
    }
    vec_each (column, &sheet->columns) {
        bool is_children =
            column->name.kind == SHEET_METRIC && column->name.metric == METRIC_CHILDREN;
        bool is_object =
            column->name.key == dso_key && !sheet->question.sort && !sheet->question.default_sort;
        if (is_narrow && has_calls && (is_children || is_object) &&
            column != &sheet->columns.items[sheet->order_column])
            column->width = 0;
    }
}

void sheet_add_wait_cell(const struct sheet *sheet, const struct sheet_column *column,
                         const struct hist_entry *entry, struct line *out)
{
    struct text label = {0};
    append_label(sheet, column->name.kind, entry, &label);
    line_add_function_name(out, ROLE_NORMAL, text_string(&label),
                           sheet->is_uncut ? INT_MAX : column->width);
    text_deinit(&label);
}

void sheet_name_hidden_object(const struct sheet *sheet, const struct sheet_column *column,
                              const struct hist_entry *entry, int end, struct line *out)
{
    if (!sheet->source->waits || sheet->only_object != NO_ID ||
        column == vec_last(&sheet->columns) || column[1].name.key != dso_key || column[1].width)
        return;
    const struct profile *profile = sheet->source->hists->profile;
    const struct function *function =
        profile_function(profile, (function_id)entry->groups[column->index]);
    if (function_name(function))
        return;
    line_printf(out, ROLE_OBJECT, " %s", profile_string(profile, function->object_name));
    line_cut(out, end);
}
