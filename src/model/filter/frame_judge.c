#include "model/filter/frame_judge.h"

#include "model/functions/bodies.h"
#include "model/functions/inlines.h"

/* One compilation of a JIT's function can be picked by the name that has its tier. */
static bool has_tier(const struct frame *frame)
{
    return frame->tier && !frame->inline_depth;
}

static struct code_verdict ask(struct frame_judge *judge, const struct frame *frame)
{
    const struct function *function = profile_function(judge->profile, frame->function);
    text_clear(&judge->label);
    if (!function_name(function))
        function_label(function, &judge->label);
    struct code_facts facts = {
        .function = function_name(function) ?: text_string(&judge->label),
        .labels = function->identity ? function->identity->label : NULL,
        .object_name = profile_string(judge->profile, function->object_name),
        .object = frame->object,
        .written = written_code_of(judge->profile, frame->function),
        .is_named = function_name(function) != NULL,
        .is_kernel = function->cpumode == CPUMODE_KERNEL,
    };
    if (has_tier(frame))
        facts.function = symbol_name(frame->object, frame_symbol(frame));
    return matcher_judge_code(judge->matcher, &facts);
}

struct code_verdict judge_frame(struct frame_judge *judge, frame_id id)
{
    const struct frame *frame = profile_frame(judge->profile, id);
    judged_functions *list = has_tier(frame) ? &judge->judged_tiers : &judge->judged;
    uint32_t index = has_tier(frame)
                         ? intern_u64(&judge->tiers, (uint64_t)frame->function << 8 | frame->tier)
                         : frame->function;
    while (list->count <= index)
        vec_push(list, {.known = false});
    struct judged_function *judged = &list->items[index];
    if (!judged->known || judged->object != frame->object)
        *judged = (struct judged_function){ask(judge, frame), frame->object, true};
    return judged->verdict;
}

struct code_verdict judge_place(struct frame_judge *judge, frame_id frame, bool inlines)
{
    size_t count = 0;
    const frame_id *inlined =
        inlines ? profile_inlined_frames(judge->profile, frame, judge->only_moved_inlines, &count)
                : NULL;
    struct code_verdict sum = judge_frame(judge, frame);
    for (size_t i = 0; i < count; i++) {
        struct code_verdict verdict = judge_frame(judge, inlined[i]);
        if (judge->profile->options.inlines_stand_alone && i + 1 == count)
            sum.failed_kinds &= verdict.failed_kinds;
        verdict_add(&sum, verdict);
    }
    return sum;
}

void frame_judge_deinit(struct frame_judge *judge)
{
    vec_deinit(&judge->judged);
    vec_deinit(&judge->judged_tiers);
    intern_deinit(&judge->tiers);
    text_deinit(&judge->label);
}
