#include "model/filter/frame_steps.h"

#include "model/filter/frame_judge.h"
#include "model/profile/functions.h"
#include "model/profile/inlines.h"

struct step_maker {
    struct frame_steps steps;
    struct frame_judge judge;
    bool hides, merges_templates, by_address;
    VEC(frame_id) stand_ins; /* by function */
};

static void add_step(struct step_maker *maker, frame_id frame, bool has_inlines)
{
    struct profile *profile = maker->judge.profile;
    if (maker->hides && judge_frame(&maker->judge, frame, has_inlines).hidden)
        return;
    if (maker->merges_templates)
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
    struct matcher *matcher =
        matcher_create(filters, STAGE_HIDE, &(struct filter_scope){.profile = profile});
    struct step_maker maker = {
        .steps.starts = NEW(uint32_t, profile->frame_count + 1),
        .judge = {profile, matcher, selection_follows_moves(selection)},
        .hides = matcher_stages(matcher),
        .merges_templates = filters_have(filters, FILTER_MERGE_TEMPLATES),
        .by_address = by_address,
    };
    if (maker.merges_templates)
        profile_merge_templates(profile);
    for (frame_id frame = 0; frame < profile->frame_count; frame++) {
        size_t count = 0;
        const frame_id *inlined =
            inlines ? profile_inlined_frames(profile, frame, maker.judge.only_moved_inlines, &count)
                    : NULL;
        /* A host that takes the Self cost of inlined code keeps that code's line. */
        bool only_calls =
            profile->options.inlines_stand_alone || profile_frame(profile, frame)->is_return;
        add_step(&maker,
                 count && by_address && only_calls ? profile_host_frame(profile, frame) : frame,
                 count);
        for (size_t i = 0; i < count; i++)
            add_step(&maker, inlined[i], false);
        maker.steps.starts[frame + 1] = (uint32_t)maker.steps.frames.count;
    }
    vec_deinit(&maker.stand_ins);
    frame_judge_deinit(&maker.judge);
    matcher_destroy(matcher);
    return maker.steps;
}

void frame_steps_deinit(struct frame_steps *steps)
{
    free(steps->starts);
    vec_deinit(&steps->frames);
}
