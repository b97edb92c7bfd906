#include "cli/filter_advice.h"

#include "model/filter/misses.h"
#include "model/filter/wait_filters.h"

static bool is_empty(const struct selection *selection)
{
    return !selection_total(selection, (struct series){NO_ID, NO_ID}, true).samples;
}

/* The filters that change stacks stay, since they decide what the others see. */
static bool drops_everything(const struct selection *selection, const struct filter *suspect,
                             struct job *job)
{
    struct filters filters = {0};
    vec_each (filter, &selection->filters.list)
        if (filter == suspect || filter_changes_stacks(filter->kind))
            vec_push(&filters.list, *filter);
    struct selection_request request = {&filters, selection->inlines,
                                        selection->inlines_need_stacks, selection->max_stack};
    struct selection *alone = selection_create(selection->profile, &request, job);
    bool empty = alone && is_empty(alone);
    selection_destroy(alone);
    vec_deinit(&filters.list);
    return empty;
}

/* Returns the filter that leaves no sample by itself, or NULL. */
static const struct filter *explain_emptiness(const struct selection *selection, struct job *job)
{
    size_t suspects = 0;
    vec_each (filter, &selection->filters.list) {
        if (filter_changes_stacks(filter->kind))
            continue;
        suspects++;
        if (!drops_everything(selection, filter, job))
            continue;
        struct text text = {0};
        text_printf(&text, "no sample passes --%s", filter_classes[filter->kind].flag);
        if (*filter->value)
            text_printf(&text, " '%s'", filter->value);
        if (filter_classes[filter->kind].subject)
            filter_classes[filter->kind].subject->advise(selection->profile, filter->value, &text);
        complain("%s", text_string(&text));
        text_deinit(&text);
        return filter;
    }
    if (suspects > 1)
        complain("each filter keeps some samples, but no sample passes them all");
    return NULL;
}

void advise_on_filters(const struct selection *selection, struct job *job)
{
    if (!selection->profile->bucket_count)
        return;
    const struct filter *blamed = is_empty(selection) ? explain_emptiness(selection, job) : NULL;
    vec_each (filter, &selection->filters.list) {
        if (filter->kind == FILTER_PATH_OF &&
            !origin_was_recorded(selection->profile, filter->value))
            complain("warning: --path-of: no recorded thread has the id %s", filter->value);
        struct text text = {0};
        if (filter != blamed && selection_describe_misses(selection, filter, job, &text))
            complain("warning: %s", text_string(&text));
        text_deinit(&text);
    }
}
