#include "model/filter/frame_steps.h"

#include "model/profile/functions.h"
#include "model/profile/inlines.h"
#include "model/profile/template_name.h"

struct function_judge function_judge_for(struct profile *profile, const struct filters *filters,
                                         const struct matcher *matcher)
{
    return (struct function_judge){
        profile, matcher, .merges_templates = filters_have(filters, FILTER_MERGE_TEMPLATES)};
}

void function_judge_deinit(struct function_judge *judge)
{
    vec_deinit(&judge->judged);
    text_deinit(&judge->label);
}

static struct code_verdict judge_function(struct function_judge *judge,
                                          const struct function *function,
                                          const struct object *object)
{
    const char *name = function_name(function);
    text_clear(&judge->label);
    function_label(function, &judge->label);
    struct code_names names = {
        .function = text_string(&judge->label),
        .object = profile_string(judge->profile, function->object_name),
        .object_path = object ? object_long_name(object) : "",
        .is_named = name != NULL,
        .is_kernel = function->cpumode == CPUMODE_KERNEL,
    };
    struct code_verdict verdict = matcher_judge_code(judge->matcher, &names);
    /* A filter may have been set before templates were merged, or after. */
    if (judge->merges_templates && name) {
        text_clear(&judge->label);
        strip_template_arguments(name, &judge->label);
        names.function = text_string(&judge->label);
        verdict_add(&verdict, matcher_judge_code(judge->matcher, &names));
    }
    return verdict;
}

struct code_verdict judge_frame(struct function_judge *judge, frame_id frame)
{
    function_id id = profile_frame(judge->profile, frame)->function;
    const struct object *object = profile_frame(judge->profile, frame)->object;
    while (judge->judged.count <= id)
        vec_push(&judge->judged, {.known = false});
    struct judged_function *judged = &judge->judged.items[id];
    if (!judged->known || judged->object != object)
        *judged = (struct judged_function){
            judge_function(judge, profile_function(judge->profile, id), object), object, true};
    return judged->verdict;
}

struct step_maker {
    struct frame_steps steps;
    struct function_judge judge;
    bool hides, by_address;
    VEC(frame_id) stand_ins; /* by function */
};

static void add_step(struct step_maker *maker, frame_id frame)
{
    struct profile *profile = maker->judge.profile;
    if (maker->hides && judge_frame(&maker->judge, frame).hidden)
        return;
    if (maker->judge.merges_templates)
        frame = profile_frame_without_template(profile, frame);
    if (!maker->by_address) {
        function_id function = profile_frame(profile, frame)->function;
        while (maker->stand_ins.count <= function)
            vec_push(&maker->stand_ins, NO_ID);
        if (maker->stand_ins.items[function] == NO_ID)
            maker->stand_ins.items[function] = frame;
        frame = maker->stand_ins.items[function];
    }
    vec_push(&maker->steps.frames, frame);
}

struct frame_steps frame_steps_of(const struct selection *selection, bool inlines, bool by_address)
{
    struct profile *profile = selection->profile;
    const struct filters *filters = &selection->filters;
    struct matcher *matcher = matcher_create(filters, (struct time_range){0, 0});
    struct step_maker maker = {
        .steps.starts = NEW(uint32_t, profile->frame_count + 1),
        .judge = function_judge_for(profile, filters, matcher),
        .hides = filters_have(filters, FILTER_HIDE) || filters_have(filters, FILTER_HIDE_DSO),
        .by_address = by_address,
    };
    if (maker.judge.merges_templates)
        profile_merge_templates(profile);
    for (frame_id frame = 0; frame < profile->frame_count; frame++) {
        size_t count = 0;
        const frame_id *inlined = inlines ? profile_inlined_frames(profile, frame, &count) : NULL;
        /* A host that takes the Self cost of inlined code keeps that code's line. */
        bool only_calls =
            profile->options.inlines_stand_alone || profile_frame(profile, frame)->is_return;
        add_step(&maker,
                 count && by_address && only_calls ? profile_host_frame(profile, frame) : frame);
        for (size_t i = 0; i < count; i++)
            add_step(&maker, inlined[i]);
        maker.steps.starts[frame + 1] = (uint32_t)maker.steps.frames.count;
    }
    vec_deinit(&maker.stand_ins);
    function_judge_deinit(&maker.judge);
    matcher_destroy(matcher);
    return maker.steps;
}

void frame_steps_deinit(struct frame_steps *steps)
{
    free(steps->starts);
    vec_deinit(&steps->frames);
}
