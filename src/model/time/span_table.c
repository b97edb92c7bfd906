#include "model/time/span_table.h"

#include "model/filter/matcher.h"
#include "model/filter/wait_filters.h"
#include "model/time/chronicle.h"

bool profile_has_spans(const struct profile *profile)
{
    return profile_has_chronicle(profile) && profile_waits(profile, 0)->calls.count;
}

static size_t count_shorter(struct call_range range, uint64_t length)
{
    size_t low = 0;
    while (low < range.count) {
        size_t middle = low + (range.count - low) / 2;
        if (call_length(range.calls[middle]) < length)
            low = middle + 1;
        else
            range.count = middle;
    }
    return low;
}

struct call_range calls_between(struct call_range range, uint64_t shortest, uint64_t longest)
{
    size_t first = count_shorter(range, shortest);
    size_t end = longest == UINT64_MAX ? range.count : count_shorter(range, longest + 1);
    return (struct call_range){range.calls + first, end - MIN(first, end)};
}

uint64_t calls_percentile(struct call_range range, unsigned percent)
{
    return call_length(range.calls[howmany(range.count * percent, 100) - 1]);
}

void call_states(const struct life *life, const struct span_call *call, uint64_t in[WAIT_STATES])
{
    const struct stretch *stretches = life->stretches.items;
    size_t first = stretches_before(stretches, life->stretches.count, call->start);
    memset(in, 0, WAIT_STATES * sizeof *in);
    for (size_t i = first - !!first; i < life->stretches.count && stretches[i].start < call->end;
         i++) {
        uint64_t end = MIN(stretch_end(life, i), call->end);
        in[stretches[i].state] += end - MIN(end, MAX(stretches[i].start, call->start));
    }
}

/* The matcher of the filters that judge a call by its thread and its time, kept in FILTERS. */
static struct matcher *call_matcher(const struct selection *selection, struct filters *filters)
{
    struct profile *profile = selection->profile;
    *filters = filters_copy(&selection->filters);
    for (int kind = 0; kind < FILTER_KINDS; kind++)
        if (kind == FILTER_STATE ||
            (kind != FILTER_TIME && filter_classes[kind].stage != STAGE_THREAD))
            filters_remove_kind(filters, kind);
    return matcher_create(filters, STAGE_THREAD | STAGE_WINDOW,
                          &(struct filter_scope){{profile->first_time, profile->last_time},
                                                 profile->inputs[0],
                                                 profile});
}

static bool touches(const struct wait_cut *cut, const struct span_call *call)
{
    vec_each (range, &cut->ranges)
        if (call->start <= range->last && call->end >= range->first)
            return true;
    return !cut->has_ranges;
}

static void choose_calls(struct span_table *table, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    const struct waits *waits = profile_waits(profile, 0);
    struct filters filters;
    struct matcher *matcher = call_matcher(selection, &filters);
    struct wait_cut cut = {0};
    matcher_cut_waits(matcher, &cut);
    uint32_t judged = NO_ID;
    bool is_kept = false;
    vec_each (call, &waits->calls) {
        const struct life *life = &waits->lives.items[call->life];
        if (call->life != judged)
            is_kept = matcher_keeps_thread(
                matcher,
                &(struct thread_facts){life->pid, life->tid, profile_string(profile, life->comm),
                                       .is_idle = life->is_idle});
        judged = call->life;
        if (is_kept && touches(&cut, call))
            vec_push(&table->calls, call);
    }
    wait_cut_deinit(&cut);
    matcher_destroy(matcher);
    filters_deinit(&filters);
}

/* Read from the end, calls of one length come in order of time. */
static int by_name_and_length(const void *left, const void *right)
{
    const struct span_call *a = *(const struct span_call *const *)left;
    const struct span_call *b = *(const struct span_call *const *)right;
    return COMPARE(a->name, b->name) ?: COMPARE(call_length(a), call_length(b)) ?: COMPARE(b->start, a->start) ?: COMPARE(b, a);
}

static int commonest_first(const void *left, const void *right)
{
    const struct error_count *a = left, *b = right;
    return COMPARE(b->count, a->count) ?: COMPARE(a->error, b->error);
}

static void add_up(struct span_group *group)
{
    struct intern_table errors = {0};
    for (size_t i = 0; i < group->chosen.count; i++) {
        const struct span_call *call = group->chosen.calls[i];
        group->total += call_length(call);
        if (!call->error)
            continue;
        uint32_t id = intern_u64(&errors, call->error);
        if (id == group->errors.count)
            vec_push(&group->errors, {call->error});
        group->errors.items[id].count++;
        group->failures++;
    }
    vec_sort(&group->errors, commonest_first);
    intern_deinit(&errors);
}

static int costliest_first(const void *left, const void *right, void *profile)
{
    const struct span_group *a = left, *b = right;
    return COMPARE(a->all.calls[0]->is_system_call, b->all.calls[0]->is_system_call) ?: COMPARE(b->total, a->total)
           ?: strcmp(profile_string(profile, a->name), profile_string(profile, b->name));
}

void span_table_init(struct span_table *table, const struct selection *selection, struct job *job)
{
    struct call_choice lengths = filters_call_choice(&selection->filters);
    *table = (struct span_table){.shortest = UINT64_MAX};
    choose_calls(table, selection);
    job_begin_stage(job, "Sorting", 0);
    vec_sort(&table->calls, by_name_and_length);
    for (size_t i = 0; i < table->calls.count;) {
        struct span_group group = {table->calls.items[i]->name, {table->calls.items + i}};
        for (; i < table->calls.count && table->calls.items[i]->name == group.name; i++)
            group.all.count++;
        group.chosen = calls_between(group.all, lengths.shortest, lengths.longest);
        if (!group.chosen.count)
            continue;
        add_up(vec_push(&table->groups, group));
        table->shortest = MIN(table->shortest, call_length(group.chosen.calls[0]));
        table->longest = MAX(table->longest, calls_percentile(group.chosen, 100));
    }
    if (table->groups.count)
        qsort_r(table->groups.items, table->groups.count, sizeof *table->groups.items,
                costliest_first, selection->profile);
}

void span_table_deinit(struct span_table *table)
{
    vec_each (group, &table->groups)
        vec_deinit(&group->errors);
    vec_deinit(&table->groups);
    vec_deinit(&table->calls);
}
