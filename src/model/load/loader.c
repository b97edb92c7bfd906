#include "model/load/loader.h"

#include "model/build/core_kinds.h"
#include "model/functions/homeless.h"
#include "model/load/decoder.h"
#include "model/load/folded_frames.h"
#include "model/machine/branch_history.h"
#include "model/waiting/derive.h"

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
        .recorded = event,
    };
    uint16_t index = builder_event(builder, input, &request);
    if (!input) {
        builder->profile->events[index].leader = event->leader->index;
        builder->profile->events[index].members = MAX(event->member_count, 1);
    }
    return index;
}

static bool run_sources(struct builder *builder, size_t input, struct job *job, struct error *error)
{
    vec_each (source, &builder->profile->inputs[input]->sources)
        if ((*source)->supply && !(*source)->supply(*source, builder, input, job, error))
            return false;
    return builder_check_limits(builder, input, error);
}

static bool load(struct builder *builder, event_list *events, struct input_notes *notes,
                 struct job *job, struct error *error)
{
    const struct profile *profile = builder->profile;
    if (profile->input_count > MAX_INPUTS)
        return error_set(error, "more than the limit of %d recordings at once", MAX_INPUTS);
    for (size_t input = 0; input < profile->input_count; input++) {
        vec_each (event, &profile->inputs[input]->recording->events)
            vec_push(events, add_recorded_event(builder, input, *event));
        if (!run_sources(builder, input, job, error))
            return false;
    }
    if (!decode_recordings(builder, events->items, notes, job, error))
        return false;
    builder_show(builder);
    builder_name_folded_frames(builder);
    for (size_t input = 0; input < profile->input_count; input++) {
        if (profile->options.derives_waits && !derive_waits(builder, input, &notes[input], job))
            return error_set(error, "cancelled");
        if (!builder_check_limits(builder, input, error))
            return false;
    }
    return true;
}

static struct profile *load_once(struct input **inputs, size_t count,
                                 const struct profile_options *options, struct job *job,
                                 struct error *error)
{
    struct builder builder;
    builder_init(&builder, inputs, count, options);
    struct profile_options *chosen = &builder.profile->options;
    chosen->derives_waits |= inputs_are_of_wall_time(inputs, count);
    chosen->skip_stacks &= !chosen->derives_waits;
    struct input_notes *notes = NEW(struct input_notes, count);
    for (size_t i = 0; chosen->derives_waits && i < count; i++)
        input_notes_init(&notes[i], inputs[i]->recording);
    event_list events = {0};
    bool loaded = load(&builder, &events, notes, job, error);
    vec_deinit(&events);
    for (size_t i = 0; i < count; i++)
        input_notes_deinit(&notes[i]);
    free(notes);
    if (loaded && options->joins_core_kinds)
        builder_join_core_kinds(&builder);
    if (!loaded) {
        builder_abandon(&builder);
        return NULL;
    }
    struct profile *profile = builder_finish(&builder);
    profile_house_functions(profile, job);
    return profile;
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
