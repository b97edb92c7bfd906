#include "model/filter/frame_judge.h"

#include "model/functions/bodies.h"
#include "model/functions/inlines.h"

/* One compilation of a JIT's function can be picked by the name that has its tier. */
static const struct symbol *compilation_of(const struct frame *frame)
{
    bool is_generated = frame->object && object_kind(frame->object) == OBJECT_JIT;
    return is_generated && !frame->inline_depth ? frame_symbol(frame) : NULL;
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
    const struct symbol *compilation = compilation_of(frame);
    if (compilation)
        facts.function = symbol_name(frame->object, compilation);
    return matcher_judge_code(judge->matcher, &facts);
}

struct code_verdict judge_frame(struct frame_judge *judge, frame_id id)
{
    const struct frame *frame = profile_frame(judge->profile, id);
    if (compilation_of(frame))
        return ask(judge, frame);
    while (judge->judged.count <= frame->function)
        vec_push(&judge->judged, {.known = false});
    struct judged_function *judged = &judge->judged.items[frame->function];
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
        verdict.as_sampled &= judge->profile->options.inlines_stand_alone && i + 1 == count;
        verdict_add(&sum, verdict);
    }
    return sum;
}

void frame_judge_deinit(struct frame_judge *judge)
{
    vec_deinit(&judge->judged);
    text_deinit(&judge->label);
}
