#include "script/stream/stream_filter.h"

#include "model/filter/matcher.h"
#include "model/machine/place.h"
#include "script/fields/sample_stack.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_KEPT_VERDICTS = 1 << 20 };

struct verdict_key {
    const struct object *object;
    uint64_t offset;
    uint32_t cpumode, with_inlines;
};

struct stream_filter {
    struct matcher *matcher; /* NULL keeps all */
    struct stack_options stack_options;
    struct stack_reader *stacks; /* NULL unless a filter looks at stacks */
    bool judges_code;
    struct intern_table places;
    VEC(struct code_verdict) verdicts;
};

struct stream_filter *stream_filter_create(const struct input *input, const struct filters *filters,
                                           const struct stack_options *stacks)
{
    struct stream_filter *filter = NEW(struct stream_filter, 1);
    const struct recording *recording = input->recording;
    filter->stack_options = *stacks;
    if (filters->list.count)
        filter->matcher = matcher_create(
            filters, (struct time_range){recording->first_time, recording->last_time});
    if (filters_needs(filters) & NEEDS_STACKS)
        filter->stacks = stack_reader_create(input);
    filter->judges_code = filter->stacks || filters_have(filters, FILTER_DSO) ||
                          filters_have(filters, FILTER_SYMBOL) ||
                          filters_have(filters, FILTER_KERNEL) ||
                          filters_have(filters, FILTER_NAMED);
    return filter;
}

static void forget_verdicts(struct stream_filter *filter)
{
    intern_deinit(&filter->places);
    vec_deinit(&filter->verdicts);
}

void stream_filter_destroy(struct stream_filter *filter)
{
    if (filter->matcher)
        matcher_destroy(filter->matcher);
    if (filter->stacks)
        stack_reader_destroy(filter->stacks);
    forget_verdicts(filter);
    free(filter);
}

static struct code_verdict judge(const struct matcher *matcher, const struct place *place,
                                 bool with_inlines)
{
    char number[sizeof "0x" + 16];
    snprintf(number, sizeof number, "0x%016" PRIx64, place->at.offset);
    struct object *object = place->at.object;
    struct code_names names = {
        .function = place_symbol_name(place) ?: number,
        .object = object ? object_short_name(object) : "[unknown]",
        .object_path = object ? object_long_name(object) : "[unknown]",
        .is_named = place->symbol,
        .is_kernel = place->cpumode == CPUMODE_KERNEL,
    };
    struct code_verdict verdict = matcher_judge_code(matcher, &names);
    struct inline_frame inlines[MAX_INLINE_DEPTH];
    for (size_t i = with_inlines ? place_inlines(place, inlines) : 0; i-- > 0;) {
        names.function = inlines[i].name ?: number;
        struct code_verdict inlined = matcher_judge_code(matcher, &names);
        verdict.focus |= inlined.focus;
        verdict.excluded |= inlined.excluded;
    }
    return verdict;
}

static struct code_verdict verdict_at(struct stream_filter *filter, const struct full_sample *full,
                                      struct stack_entry entry, bool with_inlines)
{
    struct location at = thread_locate(&full->thread, entry.cpumode, entry.address, entry.is_return,
                                       full->sample->time);
    struct verdict_key key = {at.object, at.offset - entry.is_return, entry.cpumode, with_inlines};
    if (filter->verdicts.count == MAX_KEPT_VERDICTS)
        forget_verdicts(filter);
    uint32_t id = intern(&filter->places, &key, sizeof key);
    if (id == filter->verdicts.count) {
        struct place place = place_at(full, entry.cpumode, entry.address, entry.is_return);
        vec_push(&filter->verdicts, judge(filter->matcher, &place, with_inlines));
    }
    return filter->verdicts.items[id];
}

static bool keeps_code(struct stream_filter *filter, const struct full_sample *full)
{
    struct stack_entry sampled = {full->sample->ip, full->sample->cpumode, false};
    struct code_verdict verdict = verdict_at(filter, full, sampled, false);
    if (!verdict.as_sampled || !filter->stacks)
        return verdict.as_sampled;
    struct sample_stack stack = sample_stack_read(filter->stacks, full, &filter->stack_options);
    for (size_t i = 0; i < stack.count; i++) {
        struct code_verdict caller = verdict_at(filter, full, stack.entries[i], stack.with_inlines);
        verdict.focus |= caller.focus;
        verdict.excluded |= caller.excluded;
    }
    return !verdict.excluded && !(matcher_focus_bits(filter->matcher) & ~verdict.focus);
}

bool stream_filter_keeps_cpu(const struct stream_filter *filter, int32_t cpu)
{
    return !filter->matcher || cpu < 0 || matcher_keeps_cpu(filter->matcher, cpu);
}

bool stream_filter_keeps(struct stream_filter *filter, const struct full_sample *full)
{
    const struct sample *sample = full->sample;
    char buffer[COMM_BUFFER_SIZE];
    if (!filter->matcher)
        return true;
    return matcher_keeps_time(filter->matcher, sample->time) &&
           stream_filter_keeps_cpu(filter, sample->cpu) &&
           matcher_keeps_thread(filter->matcher, sample->pid, sample->tid,
                                sample_comm(full, buffer)) &&
           (!filter->judges_code || keeps_code(filter, full));
}
