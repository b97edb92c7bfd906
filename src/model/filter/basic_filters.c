#include "model/filter/basic_filters.h"

#include "model/filter/value_list.h"
#include "model/functions/bodies.h"
#include "model/profile/labels.h"
#include "model/waiting/windows.h"
#include "symbols/jit/jit_tiers.h"
#include "symbols/jit/runtimes.h"
#include "symbols/objects/canonical.h"
#include "symbols/objects/object.h"

bool has_command(const void *names, const struct thread_facts *thread)
{
    return names_have(names, thread->comm);
}

bool has_pid(const void *numbers, const struct thread_facts *thread)
{
    return numbers_have(numbers, thread->pid);
}

bool has_tid(const void *numbers, const struct thread_facts *thread)
{
    return numbers_have(numbers, thread->tid);
}

bool has_label(const void *names, const struct thread_facts *thread)
{
    bool matches = false;
    labels_each (label, thread->profile, thread->labels) {
        const char *key = profile_string(thread->profile, label->key);
        char *pair = xasprintf("%s=%s", key, profile_string(thread->profile, label->value));
        matches |= names_have(names, key);
        matches |= names_have(names, pair);
        free(pair);
    }
    return matches;
}

/* Every name is asked about, so that none counts as a miss in a list that holds several. */
bool is_in_function(const void *names, const struct code_facts *code)
{
    bool matches = names_have(names, code->function);
    for (const struct label *label = code->labels; label; label = label->older)
        matches |= names_have(names, label->text);
    bool is_generated = code->object && object_kind(code->object) == OBJECT_JIT;
    uint8_t tier;
    char *without_tier = is_generated ? jit_function_name(code->function, &tier) : NULL;
    if (without_tier)
        matches |= names_have(names, without_tier);
    free(without_tier);
    struct text bare = {0};
    if (is_generated && runtime_append_bare_name(code->function, &bare))
        matches |= names_have(names, text_string(&bare));
    text_deinit(&bare);
    return matches;
}

bool is_in_object(const void *names, const struct code_facts *code)
{
    bool matches = names_have(names, code->object_name);
    for (const struct object *alias = code->object; alias; alias = object_next_alias(alias)) {
        matches |= names_have(names, object_short_name(alias));
        matches |= names_have(names, object_long_name(alias));
    }
    return matches;
}

bool is_in_kernel(const void *value UNUSED, const struct code_facts *code)
{
    return code->is_kernel;
}

bool has_name(const void *value UNUSED, const struct code_facts *code)
{
    return code->is_named;
}

bool is_listed_cpu(const void *numbers, uint32_t cpu)
{
    return numbers_have(numbers, cpu);
}

static int by_start(const void *left, const void *right)
{
    return COMPARE(((const struct time_range *)left)->first,
                   ((const struct time_range *)right)->first);
}

/* The ranges are put in order and joined, as cut_to_ranges takes them. */
static bool times_init(void *value, const char *text, const struct filter_scope *scope,
                       struct error *error)
{
    struct time_ranges *times = value;
    if (!time_ranges_init(times, text, scope->span, error))
        return false;
    vec_sort(&times->list, by_start);
    struct time_range *joined = times->list.items;
    size_t count = 0;
    vec_each (range, &times->list) {
        if (count && range->first <= joined[count - 1].last)
            joined[count - 1].last = MAX(joined[count - 1].last, range->last);
        else if (range->first <= range->last)
            joined[count++] = *range;
    }
    times->list.count = count;
    return true;
}

static void times_deinit(void *value)
{
    time_ranges_deinit(value);
}

const struct filter_syntax time_syntax = {sizeof(struct time_ranges), times_init, times_deinit};

bool is_in_time(const void *times, const struct sample_facts *sample)
{
    return time_ranges_hold(times, sample->time);
}

void cut_to_time(const void *times, struct wait_cut *cut)
{
    const struct time_ranges *ranges = times;
    cut_to_ranges(cut, ranges->list.items, ranges->list.count);
}

void mask_by_time(const void *value, const uint64_t *times, size_t count, uint8_t *restrict kept)
{
    const struct time_ranges *ranges = value;
    if (ranges->list.count == 1) {
        struct time_range range = ranges->list.items[0];
        for (size_t i = 0; i < count; i++)
            kept[i] &= times[i] - range.first <= range.last - range.first;
    } else {
        for (size_t i = 0; i < count; i++)
            kept[i] &= time_ranges_hold(ranges, times[i]);
    }
}
