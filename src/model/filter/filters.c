#include "model/filter/filters.h"

#include "model/filter/basic_filters.h"
#include "model/filter/machine_filters.h"
#include "model/filter/pattern_filters.h"
#include "model/filter/subjects.h"
#include "model/filter/value_filter.h"
#include "model/filter/value_list.h"
#include "model/filter/wait_filters.h"

enum { MAX_FOCUS_FILTERS = 64 };

const struct filter_class filter_classes[FILTER_KINDS] = {
#define FILTER(name, ...) {__VA_ARGS__},
#include "model/filter/filter_rows.h"
#undef FILTER
};

static bool check_value(const struct filter_syntax *syntax, const char *text, struct error *error)
{
    if (!*text)
        return error_set(error, "the value is empty");
    void *value = xcalloc(1, syntax->size);
    bool is_valid = syntax->init(value, text, &(struct filter_scope){0}, error);
    syntax->deinit(value);
    free(value);
    return is_valid;
}

bool filters_push(struct filters *filters, enum filter_kind kind, const char *value,
                  struct error *error)
{
    const struct filter_syntax *syntax = filter_classes[kind].syntax;
    value = value ?: "";
    if (syntax && !check_value(syntax, value, error))
        return false;
    size_t focused = 0;
    vec_each (filter, &filters->list)
        focused += filter_classes[filter->kind].stage == filter_classes[kind].stage;
    if (filter_classes[kind].stage & (STAGE_FOCUS | STAGE_WAKER) && focused == MAX_FOCUS_FILTERS)
        return error_set(error, "more than the limit of %d focus filters", MAX_FOCUS_FILTERS);
    char *kept = syntax && syntax->expand ? syntax->expand(value, error) : xstrdup(value);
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
    struct filters copy = {.owners = owner_rules_copy(&filters->owners)};
    vec_each (filter, &filters->list)
        vec_push(&copy.list, {filter->kind, xstrdup(filter->value)});
    return copy;
}

void filters_deinit(struct filters *filters)
{
    vec_each (filter, &filters->list)
        free(filter->value);
    vec_deinit(&filters->list);
    owner_rules_deinit(&filters->owners);
}

bool filters_have(const struct filters *filters, enum filter_kind kind)
{
    vec_each (filter, &filters->list)
        if (filter->kind == kind)
            return true;
    return false;
}

bool filters_hold(const struct filters *filters, enum filter_kind kind, const char *value)
{
    vec_each (filter, &filters->list)
        if (filter->kind == kind && !strcmp(filter->value, value))
            return true;
    return false;
}

unsigned filters_stages(const struct filters *filters)
{
    unsigned stages = 0;
    vec_each (filter, &filters->list)
        stages |= filter_classes[filter->kind].stage;
    return stages;
}

unsigned filters_needs(const struct filters *filters)
{
    unsigned stages = filters_stages(filters);
    unsigned needs = (stages & STAGES_OF_SAMPLES ? NEEDS_SAMPLES : 0) |
                     (stages & STAGES_OF_STACKS ? NEEDS_STACKS : 0);
    vec_each (filter, &filters->list)
        needs |= filter_classes[filter->kind].needs;
    return needs;
}

bool filters_suit(const struct filters *filters, const struct input *input, struct error *error)
{
    vec_each (filter, &filters->list) {
        const struct filter_class *class = &filter_classes[filter->kind];
        if (class->suits && !class->suits(filter->value, input, error))
            return error_prefix(error, "--%s", class->flag);
    }
    return true;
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
    bool equal = a->list.count == b->list.count && owner_rules_equal(&a->owners, &b->owners);
    for (size_t i = 0; equal && i < a->list.count; i++)
        equal = a->list.items[i].kind == b->list.items[i].kind &&
                !strcmp(a->list.items[i].value, b->list.items[i].value);
    return equal;
}
