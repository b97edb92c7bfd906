#include "model/rows/row_frames.h"

#include "model/profile/function_order.h"

struct candidate {
    const struct frame *frame;
    struct frame_weight of_function, own;
};

static struct frame_weight *weight_at(struct pair_weights *frames, uint32_t row, uint32_t id)
{
    uint32_t index = intern_u64(&frames->pairs, (uint64_t)row << 32 | id);
    if (index == frames->weights.count)
        vec_push(&frames->weights, {0, 0});
    return &frames->weights.items[index];
}

static void pair_weights_deinit(struct pair_weights *frames)
{
    intern_deinit(&frames->pairs);
    vec_deinit(&frames->weights);
}

static void weight_add(struct frame_weight *sum, struct frame_weight weight)
{
    sum->self += weight.self;
    sum->passing += weight.passing;
}

void row_frames_add(struct row_frames *frames, uint32_t row, frame_id frame,
                    struct frame_weight weight)
{
    while (frames->by_row.count <= row)
        vec_push(&frames->by_row, {.frame = NO_ID});
    struct only_frame *only = &frames->by_row.items[row];
    if (only->frame != NO_ID && only->frame != frame) {
        *weight_at(&frames->of_several, row, only->frame) = only->weight;
        *only = (struct only_frame){.frame = NO_ID, .has_several = true};
    }
    only->frame = only->has_several ? NO_ID : frame;
    weight_add(only->has_several ? weight_at(&frames->of_several, row, frame) : &only->weight,
               weight);
}

static int heaviest_first(struct frame_weight a, struct frame_weight b)
{
    return COMPARE(b.self, a.self) ?: COMPARE(b.passing, a.passing);
}

static int compare_frames(const struct frame *a, const struct frame *b)
{
    int order = COMPARE(a->offset, b->offset) ?: COMPARE(a->is_return, b->is_return);
    if (!order && a->object && b->object)
        order = strcmp(object_long_name(a->object), object_long_name(b->object));
    return order ?: COMPARE(a->inline_depth, b->inline_depth);
}

static bool is_better(const struct profile *profile, struct candidate a, struct candidate b)
{
    int order = heaviest_first(a.of_function, b.of_function);
    if (!order && a.frame->function != b.frame->function)
        order = function_order(profile, a.frame->function, b.frame->function);
    return (order ?: heaviest_first(a.own, b.own) ?: compare_frames(a.frame, b.frame)) < 0;
}

static void choose_among_several(const struct pair_weights *frames, struct hists *hists)
{
    const struct profile *profile = hists->profile;
    const uint64_t *pairs = frames->pairs.keys;
    struct pair_weights functions = {0};
    for (size_t i = 0; i < frames->weights.count; i++)
        weight_add(weight_at(&functions, pairs[i] >> 32,
                             profile_frame(profile, (frame_id)pairs[i])->function),
                   frames->weights.items[i]);
    struct candidate *best = NEW(struct candidate, hists->entry_count);
    for (size_t i = 0; i < frames->weights.count; i++) {
        uint32_t row = pairs[i] >> 32;
        const struct frame *frame = profile_frame(profile, (frame_id)pairs[i]);
        struct candidate next = {frame, *weight_at(&functions, row, frame->function),
                                 frames->weights.items[i]};
        if (!best[row].frame || is_better(profile, next, best[row])) {
            best[row] = next;
            hists->entries[row].frame = (frame_id)pairs[i];
        }
    }
    free(best);
    pair_weights_deinit(&functions);
}

void row_frames_choose(const struct row_frames *frames, struct hists *hists)
{
    for (size_t row = 0; row < frames->by_row.count; row++)
        hists->entries[row].frame = frames->by_row.items[row].frame;
    choose_among_several(&frames->of_several, hists);
}

void row_frames_deinit(struct row_frames *frames)
{
    vec_deinit(&frames->by_row);
    pair_weights_deinit(&frames->of_several);
}
