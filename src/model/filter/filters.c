#include "model/filter/filters.h"

#include "model/filter/value_list.h"
#include "model/profile/time_ranges.h"

enum { MAX_FOCUS_FILTERS = 64 };

const struct filter_class filter_classes[FILTER_KINDS] = {
    [FILTER_COMM] = {"comms", 'c', "NAMES", "only these commands", "", 0},
    [FILTER_PID] = {"pid", 0, "PIDS", "only these processes", "process ", 0},
    [FILTER_TID] = {"tid", 0, "TIDS", "only these threads", "thread ", 0},
    [FILTER_DSO] = {"dsos", 'd', "NAMES", "only samples taken in these objects", "", 0},
    [FILTER_SYMBOL] = {"symbols", 'S', "NAMES", "only samples taken in these functions", "", 0},
    [FILTER_KERNEL] = {"kernel-only", 0, NULL, "only samples taken in the kernel", "kernel", 0},
    [FILTER_NAMED] = {"hide-unresolved", 'U', NULL, "only samples whose function has a name",
                      "named", 0},
    [FILTER_CPU] = {"cpu", 'C', "CPUS", "only these CPUs, such as 0,2-3", "CPU ", NEEDS_SAMPLES},
    [FILTER_TIME] = {"time", 0, "RANGE",
                     "only this time: 1.2s,1.8s from the start, 35%-55%, or seconds since boot", "",
                     NEEDS_SAMPLES},
    [FILTER_FOCUS] = {"focus", 0, "FUNCTION", "only stacks through this function", "through ",
                      NEEDS_STACKS},
    [FILTER_FOCUS_DSO] = {"focus-dso", 0, "OBJECT", "only stacks through this object", "through ",
                          NEEDS_STACKS},
    [FILTER_EXCLUDE] = {"exclude", 0, "FUNCTION", "drop stacks through this function", "without ",
                        NEEDS_STACKS},
    [FILTER_EXCLUDE_DSO] = {"exclude-dso", 0, "OBJECT", "drop stacks through this object",
                            "without ", NEEDS_STACKS},
    [FILTER_HIDE] = {"hide", 0, "FUNCTION", "hide this function; its caller takes its cost",
                     "hiding ", NEEDS_STACKS},
    [FILTER_HIDE_DSO] = {"hide-dso", 0, "OBJECT", "hide this object's functions", "hiding ",
                         NEEDS_STACKS},
    [FILTER_FOLD_RECURSION] = {"fold-recursion", 0, NULL, "show a function once in each stack",
                               "recursion folded", 0},
    [FILTER_MERGE_TEMPLATES] = {"merge-templates", 0, NULL,
                                "count all instances of a template as one function",
                                "templates merged", 0},
};

static bool check_value(const struct filters *filters, enum filter_kind kind, const char *value,
                        struct error *error)
{
    if (filter_classes[kind].value && !*value)
        return error_set(error, "the value is empty");
    if (kind == FILTER_TIME) {
        struct time_ranges ranges;
        bool valid = time_ranges_init(&ranges, value, (struct time_range){0, 0}, error);
        time_ranges_deinit(&ranges);
        return valid;
    }
    if (kind == FILTER_PID || kind == FILTER_TID || kind == FILTER_CPU) {
        struct number_list numbers;
        bool valid = number_list_init(&numbers, value, error);
        number_list_deinit(&numbers);
        return valid;
    }
    size_t focused = 0;
    vec_each (filter, &filters->list)
        focused += filter->kind == FILTER_FOCUS || filter->kind == FILTER_FOCUS_DSO;
    if ((kind == FILTER_FOCUS || kind == FILTER_FOCUS_DSO) && focused == MAX_FOCUS_FILTERS)
        return error_set(error, "more than the limit of %d focus filters", MAX_FOCUS_FILTERS);
    return true;
}

bool filters_push(struct filters *filters, enum filter_kind kind, const char *value,
                  struct error *error)
{
    if (!value)
        value = "";
    if (!check_value(filters, kind, value, error))
        return false;
    bool is_name_list = kind == FILTER_COMM || kind == FILTER_DSO || kind == FILTER_SYMBOL;
    char *kept = is_name_list ? name_list_read_files(value, error) : xstrdup(value);
    if (kept)
        vec_push(&filters->list, {kind, kept});
    return kept != NULL;
}

void filters_remove(struct filters *filters, size_t index)
{
    struct filter *filter = &filters->list.items[index];
    free(filter->value);
    memmove(filter, filter + 1, (--filters->list.count - index) * sizeof *filter);
}

struct filters filters_copy(const struct filters *filters)
{
    struct filters copy = {0};
    vec_each (filter, &filters->list)
        vec_push(&copy.list, {filter->kind, xstrdup(filter->value)});
    return copy;
}

void filters_deinit(struct filters *filters)
{
    vec_each (filter, &filters->list)
        free(filter->value);
    vec_deinit(&filters->list);
}

bool filters_have(const struct filters *filters, enum filter_kind kind)
{
    vec_each (filter, &filters->list)
        if (filter->kind == kind)
            return true;
    return false;
}

unsigned filters_needs(const struct filters *filters)
{
    unsigned needs = 0;
    vec_each (filter, &filters->list)
        needs |= filter_classes[filter->kind].needs;
    return needs;
}

void filter_describe(const struct filter *filter, struct text *out)
{
    text_append(out, filter_classes[filter->kind].crumb);
    text_append(out, filter->value);
}

bool filters_remove_kind(struct filters *filters, enum filter_kind kind)
{
    size_t before = filters->list.count;
    for (size_t i = before; i-- > 0;)
        if (filters->list.items[i].kind == kind)
            filters_remove(filters, i);
    return filters->list.count < before;
}

bool filters_equal(const struct filters *a, const struct filters *b)
{
    bool equal = a->list.count == b->list.count;
    for (size_t i = 0; equal && i < a->list.count; i++)
        equal = a->list.items[i].kind == b->list.items[i].kind &&
                !strcmp(a->list.items[i].value, b->list.items[i].value);
    return equal;
}
