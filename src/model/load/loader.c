#include "model/load/loader.h"

#include "model/load/decoder.h"
#include "model/load/folded_frames.h"
#include "model/machine/branch_history.h"
#include "model/profile/core_kinds.h"

typedef VEC(uint16_t) event_list;

static uint16_t add_recorded_event(struct builder *builder, size_t input, const struct event *event)
{
    /* Members that are only read take their stacks from the leader's samples. */
    const struct event *sampled = event_has(event->leader, SAMPLE_READ) ? event->leader : event;
    bool has_history = builder->profile->inputs[input]->branch_history && event_has_branches(event);
    struct event_request request = {
        .name = event->name,
        .unit = event_is_clock(event) ? EVENT_UNIT_TIME : EVENT_UNIT_COUNT,
        .has_stacks = event_has_stacks(sampled) || has_history,
        .has_stack_dumps = event_has_stack_dumps(sampled),
        .recorded = event,
    };
    uint16_t index = builder_event(builder, input, &request);
    if (!input) {
        builder->profile->events[index].leader = event->leader->index;
        builder->profile->events[index].members = MAX(event->member_count, 1);
    }
    return index;
}

enum stage { BEFORE_RECORDINGS, AFTER_RECORDINGS };

static bool run_sources(struct builder *builder, size_t input, enum stage stage, struct job *job,
                        struct error *error)
{
    vec_each (source, &builder->profile->inputs[input]->sources) {
        source_step *step = stage == BEFORE_RECORDINGS ? (*source)->supply : (*source)->derive;
        if (step && !step(*source, builder, input, job, error))
            return false;
    }
    return builder_check_limits(builder, input, error);
}

static bool load(struct builder *builder, event_list *events, struct job *job, struct error *error)
{
    const struct profile *profile = builder->profile;
    if (profile->input_count > MAX_INPUTS)
        return error_set(error, "more than the limit of %d recordings at once", MAX_INPUTS);
    for (size_t input = 0; input < profile->input_count; input++) {
        vec_each (event, &profile->inputs[input]->recording->events)
            vec_push(events, add_recorded_event(builder, input, *event));
        if (!run_sources(builder, input, BEFORE_RECORDINGS, job, error))
            return false;
    }
    if (!decode_recordings(builder, events->items, job, error))
        return false;
    builder_show(builder);
    builder_name_folded_frames(builder);
    for (size_t input = 0; input < profile->input_count; input++)
        if (!run_sources(builder, input, AFTER_RECORDINGS, job, error))
            return false;
    return true;
}

static bool any_source_derives(struct input **inputs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        vec_each (source, &inputs[i]->sources)
            if ((*source)->derive)
                return true;
    return false;
}

static struct profile *load_once(struct input **inputs, size_t count,
                                 const struct profile_options *options, struct job *job,
                                 struct error *error)
{
    struct builder builder;
    builder_init(&builder, inputs, count, options);
    builder.profile->options.skip_samples &= !any_source_derives(inputs, count);
    event_list events = {0};
    bool loaded = load(&builder, &events, job, error);
    vec_deinit(&events);
    if (loaded && options->joins_core_kinds)
        builder_join_core_kinds(&builder);
    if (loaded)
        return builder_finish(&builder);
    builder_abandon(&builder);
    return NULL;
}

/* Sources hand over their samples only once. */
static bool can_load_again(const struct profile *profile)
{
    for (size_t i = 0; i < profile->input_count; i++)
        if (profile->inputs[i]->sources.count)
            return false;
    return true;
}

struct profile *profile_load(struct input **inputs, size_t count,
                             const struct profile_options *options, struct job *job,
                             struct error *error)
{
    struct profile *profile = load_once(inputs, count, options, job, error);
    if (!profile || !options->skip_stacks || !can_load_again(profile) ||
        !profile_needs_folded_callers(profile))
        return profile;
    /* To ask of each sample at once would hold up every load until the symbols are read. */
    for (; profile->input_count; profile->input_count--)
        inputs[profile->input_count - 1]->damaged_samples = 0;
    profile_destroy(profile);
    struct profile_options again = *options;
    again.reads_folded_callers = true;
    return load_once(inputs, count, &again, job, error);
}
