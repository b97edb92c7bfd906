#include "browser/shell/handover.h"

#include "browser/shell/tabs.h"
#include "model/branch/branch_keys.h"
#include "model/filter/filtered_times.h"

static struct list *list_of(struct view *view)
{
    return view->class->list ? view->class->list(view) : NULL;
}

static void hand_view_over(struct explorer *explorer, size_t tab, struct succession *succession)
{
    struct view *view = explorer->views[tab];
    if (view->class->migrate) {
        view->class->migrate(view, succession);
        return;
    }
    struct list *list = list_of(view);
    struct kept_place *kept = &explorer->places[tab];
    outline_place_deinit(&kept->outline);
    if (list) {
        struct outline *outline = outline_of_list(list);
        if (outline) {
            outline_let_go(outline);
            kept->outline = outline->place;
            outline->place = (struct outline_place){0};
        }
        kept->list = *list;
    }
    view->class->destroy(view);
    explorer->views[tab] = NULL;
}

void explorer_restore_place(struct explorer *explorer, size_t tab)
{
    struct kept_place *kept = &explorer->places[tab];
    struct list *list = list_of(explorer->views[tab]);
    if (list && list->class == kept->list.class) {
        list->cursor = kept->list.cursor;
        list->top = kept->list.top;
        list->shift = kept->list.shift;
        list->area = kept->list.area;
        if (outline_of_list(list)) {
            outline_of_list(list)->place = kept->outline;
            kept->outline = (struct outline_place){0};
        }
    }
    outline_place_deinit(&kept->outline);
    *kept = (struct kept_place){0};
}

static void hand_selected_over(struct selected *selected, struct succession *succession)
{
    uint32_t object = selected->object_name_plus_one;
    *selected = (struct selected){successor_of(succession, selected->function), NO_ID, NO_ID,
                                  object ? successor_of_string(succession, object - 1) + 1 : 0};
}

/* A key that the recording brought goes with its profile. */
static bool hand_group_over(const struct sort_key *key, uint64_t *group,
                            struct succession *succession)
{
    if (key_groups_functions(key))
        return (*group = successor_of(succession, (function_id)*group)) != NO_ID;
    if (key->label == label_string && !key->data)
        *group = successor_of_string(succession, (uint32_t)*group);
    return !key->data &&
           (key->label == label_string || key->label == label_number || key->level == KEY_CONTEXT);
}

static void hand_origin_over(struct sample_origin *origin, struct succession *succession)
{
    bool is_whole = true;
    vec_each (function, &origin->path)
        is_whole &= (*function = successor_of(succession, *function)) != NO_ID;
    for (size_t i = 0; i < origin->key_count; i++)
        is_whole &= hand_group_over(origin->keys[i], &origin->groups[i], succession);
    if (is_whole)
        return;
    function_id last = origin->path.count ? *vec_last(&origin->path) : NO_ID;
    sample_origin_clear(origin);
    if (last != NO_ID)
        sample_origin_aim(origin, succession->new, last);
}

/* A range that the user chose counts from the start of the profile that was on screen. */
static void rebase_times(struct filters *filters, const struct filters *given,
                         const struct succession *succession)
{
    uint64_t start = succession->new->first_time;
    bool is_chosen = false;
    vec_each (filter, &filters->list)
        is_chosen |=
            filter->kind == FILTER_TIME && !filters_hold(given, FILTER_TIME, filter->value);
    if (!is_chosen || start == succession->old->first_time)
        return;
    struct time_range kept = filtered_times(filters, succession->old);
    kept.first -= MIN(kept.first, start);
    kept.last -= kept.last == UINT64_MAX ? 0 : MIN(kept.last, start);
    struct text value = {0};
    time_range_format((struct time_range){kept.first, MAX(kept.first, kept.last)}, &value);
    filters_remove_kind(filters, FILTER_TIME);
    filters_push(filters, FILTER_TIME, text_string(&value), &(struct error){0});
    text_deinit(&value);
}

void explorer_hand_over(struct explorer *explorer, struct profile *next)
{
    struct browser *browser = &explorer->browser;
    const struct filters *given = &browser->request->question->filters;
    struct succession succession = {browser->profile, next};
    for (size_t tab = 0; tab < VIEW_COUNT; tab++)
        if (explorer->views[tab])
            hand_view_over(explorer, tab, &succession);
    browser->view = &explorer->placeholder;
    hand_selected_over(&browser->selected, &succession);
    hand_origin_over(&browser->samples, &succession);
    rebase_times(&browser->question.filters, given, &succession);
    vec_each (step, &explorer->steps) {
        hand_selected_over(&step->selected, &succession);
        rebase_times(&step->question.filters, given, &succession);
    }
    succession_deinit(&succession);
}
