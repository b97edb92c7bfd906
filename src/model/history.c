#include "model/history.h"

static struct versions *versions_of(const struct history *history, int32_t number)
{
    uint32_t id = intern_find(&history->numbers, &number, sizeof number);
    return id == NO_ID ? NULL : &history->by_number.items[id];
}

void history_add(struct history *history, int32_t number, struct version version)
{
    uint32_t id = intern(&history->numbers, &number, sizeof number);
    if (id == history->by_number.count)
        vec_push(&history->by_number, {0});
    struct versions *versions = &history->by_number.items[id];
    if (versions->list.count && moment_before(version.since, vec_last(&versions->list)->since))
        version.since = vec_last(&versions->list)->since;
    vec_push(&versions->list, version);
}

struct version *history_latest(const struct history *history, int32_t number)
{
    struct versions *versions = versions_of(history, number);
    return versions ? vec_last(&versions->list) : NULL;
}

const struct version *history_first(const struct history *history, int32_t number)
{
    const struct versions *versions = versions_of(history, number);
    return versions ? versions->list.items : NULL;
}

const struct version *history_at(const struct history *history, int32_t number,
                                 struct moment moment, struct moment *since, struct moment *until)
{
    const struct versions *versions = versions_of(history, number);
    if (!versions)
        return NULL;
    const struct version *items = versions->list.items;
    size_t begun = 0;
    for (size_t end = versions->list.count; begun < end;) {
        size_t middle = (begun + end) / 2;
        if (moment_before(moment, items[middle].since))
            end = middle;
        else
            begun = middle + 1;
    }
    if (begun < versions->list.count && moment_before(items[begun].since, *until))
        *until = items[begun].since;
    if (!begun)
        return NULL;
    if (moment_before(*since, items[begun - 1].since))
        *since = items[begun - 1].since;
    return &items[begun - 1];
}

void history_deinit(struct history *history)
{
    vec_each (versions, &history->by_number)
        vec_deinit(&versions->list);
    vec_deinit(&history->by_number);
    intern_deinit(&history->numbers);
}
