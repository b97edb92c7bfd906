#include "model/filter/frame_steps.h"

#include "model/filter/frame_judge.h"
#include "model/functions/functions.h"
#include "model/functions/inlines.h"

enum step_detail { BY_FUNCTION, BY_ADDRESS, WITH_LIBRARIES, UNMERGED };

struct step_maker {
    struct frame_steps steps;
    struct frame_judge judge;
    struct frame_owners *owners; /* under --own-code */
    bool hides, merges_templates, by_address, shows_calls, keeps_libraries;
    VEC(frame_id) stand_ins; /* by function */
};

static frame_id *stand_in_for(struct step_maker *maker, frame_id frame)
{
    function_id function = profile_frame(maker->judge.profile, frame)->function;
    while (maker->stand_ins.count <= function)
        vec_push(&maker->stand_ins, NO_ID);
    return &maker->stand_ins.items[function];
}

static frame_id shown_frame(struct step_maker *maker, frame_id frame)
{
    frame_id known = maker->by_address ? NO_ID : *stand_in_for(maker, frame);
    if (known != NO_ID)
        return known;
    frame_id merged = maker->merges_templates
                          ? profile_frame_without_template(maker->judge.profile, frame)
                          : frame;
    if (maker->by_address)
        return merged;
    frame_id *of_merged = stand_in_for(maker, merged);
    known = *of_merged = *of_merged == NO_ID ? merged : *of_merged;
    return *stand_in_for(maker, frame) = known;
}

static void add_step(struct step_maker *maker, frame_id loaded, frame_id frame)
{
    if (frame_steps_end_stack(&maker->steps, loaded))
        return;
    struct code_verdict verdict =
        maker->hides ? judge_frame(&maker->judge, frame) : (struct code_verdict){0};
    if (verdict.ends_stack)
        maker->steps.ends_stack[loaded] = true;
    if (verdict.hidden)
        return;
    if (maker->owners) {
        struct frame_owner owner = frame_owner(maker->owners, frame);
        struct leading_library *library = &maker->steps.libraries[loaded];
        *library = library_after(*library, (struct leading_library){frame, owner.rank});
        if (maker->keeps_libraries)
            vec_push(&maker->steps.owners, owner);
        else if (owner.rank)
            return;
    }
    vec_push(&maker->steps.frames, shown_frame(maker, frame));
}

static void add_place(struct step_maker *maker, frame_id frame, bool inlines)
{
    struct profile *profile = maker->judge.profile;
    size_t count = 0;
    const frame_id *inlined =
        inlines ? profile_inlined_frames(profile, frame, maker->judge.only_moved_inlines, &count)
                : NULL;
    /* A host that takes the Self cost of inlined code keeps that code's line, unless that may be a
     * library's. */
    bool only_calls =
        profile->options.inlines_stand_alone || profile_frame(profile, frame)->is_return;
    bool at_call =
        maker->owners ? count || !inlines || maker->judge.only_moved_inlines : count && only_calls;
    add_step(maker, frame,
             maker->shows_calls && at_call ? profile_host_frame(profile, frame) : frame);
    for (size_t i = 0; i < count; i++)
        add_step(maker, frame, inlined[i]);
}

static struct frame_steps make_steps(const struct selection *selection, bool inlines,
                                     enum step_detail detail)
{
    struct profile *profile = selection->profile;
    const struct filters *filters = &selection->filters;
    struct matcher *matcher = matcher_create(filters, STAGE_HIDE | STAGE_PRUNE,
                                             &(struct filter_scope){.profile = profile});
    struct step_maker maker = {
        .steps.starts = NEW(uint32_t, profile->frame_count + 1),
        .judge = {profile, matcher, selection_follows_moves(selection)},
        .hides = matcher_stages(matcher),
        .merges_templates = detail != UNMERGED && filters_have(filters, FILTER_MERGE_TEMPLATES),
        .by_address = detail == BY_ADDRESS || detail == UNMERGED,
        .shows_calls = detail == BY_ADDRESS,
        .keeps_libraries = detail == WITH_LIBRARIES,
    };
    if (filters_have(filters, FILTER_OWN_CODE)) {
        maker.owners = frame_owners_of(profile, &filters->owners);
        maker.steps.libraries = NEW(struct leading_library, profile->frame_count);
    }
    if (matcher_stages(matcher) & STAGE_PRUNE)
        maker.steps.ends_stack = NEW(bool, profile->frame_count);
    if (maker.merges_templates)
        profile_merge_templates(profile);
    for (frame_id frame = 0; frame < profile->frame_count; frame++) {
        add_place(&maker, frame, inlines);
        maker.steps.starts[frame + 1] = (uint32_t)maker.steps.frames.count;
    }
    vec_deinit(&maker.stand_ins);
    frame_judge_deinit(&maker.judge);
    matcher_destroy(matcher);
    return maker.steps;
}

struct frame_steps frame_steps_of(const struct selection *selection, bool inlines, bool by_address)
{
    return make_steps(selection, inlines, by_address ? BY_ADDRESS : BY_FUNCTION);
}

struct frame_steps frame_steps_with_libraries(const struct selection *selection, bool inlines)
{
    return make_steps(selection, inlines, WITH_LIBRARIES);
}

struct frame_steps frame_steps_unmerged(const struct selection *selection, bool inlines)
{
    return make_steps(selection, inlines, UNMERGED);
}

struct leading_library frame_steps_library(const struct frame_steps *steps,
                                           const struct leading_library *of_stacks,
                                           stack_id callers, frame_id loaded)
{
    if (!steps->libraries)
        return (struct leading_library){0};
    return callers == NO_ID ? steps->libraries[loaded]
                            : library_after(of_stacks[callers], steps->libraries[loaded]);
}

struct leading_library *frame_steps_libraries(const struct frame_steps *steps,
                                              const struct profile *profile)
{
    struct leading_library *libraries =
        steps->libraries ? NEW(struct leading_library, profile->stack_count) : NULL;
    for (stack_id i = 0; libraries && i < profile->stack_count; i++)
        libraries[i] = frame_steps_library(steps, libraries, profile->stacks[i].parent,
                                           profile->stacks[i].frame);
    return libraries;
}

frame_id frame_of_emptied_stack(const struct selection *selection, struct leading_library library)
{
    struct profile *profile = selection->profile;
    return library.rank
               ? library_frame(frame_owners_of(profile, &selection->filters.owners), library.frame)
               : profile_hidden_frame(profile);
}

void frame_steps_deinit(struct frame_steps *steps)
{
    free(steps->libraries);
    vec_deinit(&steps->owners);
    free(steps->ends_stack);
    free(steps->starts);
    vec_deinit(&steps->frames);
}
