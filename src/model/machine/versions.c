#include "model/machine/versions.h"

static struct version_list *list_of(const struct versions *versions, int32_t number)
{
    uint32_t id = intern_find(&versions->numbers, &number, sizeof number);
    return id == NO_ID ? NULL : &versions->by_number.items[id];
}

void versions_add(struct versions *versions, int32_t number, struct version version)
{
    uint32_t id = intern(&versions->numbers, &number, sizeof number);
    if (id == versions->by_number.count)
        vec_push(&versions->by_number, {0});
    struct version_list *own = &versions->by_number.items[id];
    if (own->list.count && moment_before(version.since, vec_last(&own->list)->since))
        version.since = vec_last(&own->list)->since;
    vec_push(&own->list, version);
}

struct version *versions_latest(const struct versions *versions, int32_t number)
{
    struct version_list *own = list_of(versions, number);
    return own ? vec_last(&own->list) : NULL;
}

const struct version *versions_first(const struct versions *versions, int32_t number)
{
    const struct version_list *own = list_of(versions, number);
    return own ? own->list.items : NULL;
}

const struct version *versions_at(const struct versions *versions, int32_t number,
                                  struct moment moment, struct moment *since, struct moment *until)
{
    const struct version_list *own = list_of(versions, number);
    if (!own)
        return NULL;
    const struct version *items = own->list.items;
    size_t begun = 0;
    for (size_t end = own->list.count; begun < end;) {
        size_t middle = (begun + end) / 2;
        if (moment_before(moment, items[middle].since))
            end = middle;
        else
            begun = middle + 1;
    }
    if (begun < own->list.count && moment_before(items[begun].since, *until))
        *until = items[begun].since;
    if (!begun)
        return NULL;
    if (moment_before(*since, items[begun - 1].since))
        *since = items[begun - 1].since;
    return &items[begun - 1];
}

void versions_deinit(struct versions *versions)
{
    vec_each (own, &versions->by_number)
        vec_deinit(&own->list);
    vec_deinit(&versions->by_number);
    intern_deinit(&versions->numbers);
}
