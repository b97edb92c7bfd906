#include "model/load/folded_frames.h"

#include "model/functions/identities.h"
#include "symbols/objects/folded.h"

static bool awaits_caller(const struct profile *profile, const struct frame *frame)
{
    const struct symbol *symbol = profile_function(profile, frame->function)->symbol;
    return symbol && symbol->may_be_folded &&
           object_folded_is_told_by_caller(frame->object, frame_symbol(frame));
}

/* By frame, or NULL if there is none. */
static bool *find_awaiting_frames(const struct profile *profile)
{
    bool *awaiting = NULL;
    for (frame_id id = 0; id < profile->frame_count; id++)
        if (awaits_caller(profile, profile_frame(profile, id))) {
            awaiting = awaiting ?: NEW(bool, profile->frame_count);
            awaiting[id] = true;
        }
    return awaiting;
}

bool profile_needs_folded_callers(const struct profile *profile)
{
    bool *awaiting = find_awaiting_frames(profile);
    bool needs = false;
    for (bucket_id id = 0; awaiting && id < profile->bucket_count; id++)
        needs |= awaiting[profile->buckets[id].frame] &&
                 profile->events[profile->contexts[profile->buckets[id].context].event].has_stacks;
    free(awaiting);
    return needs;
}

struct renaming {
    struct profile *profile;
    frame_id first_new;
    struct intern_table frames; /* of an old frame and its symbol; ids count from first_new */
    VEC(const struct symbol *) symbols;
};

static const struct symbol *called_symbol(const struct renaming *renaming,
                                          const struct frame *frame, frame_id caller_id)
{
    const struct frame *caller = profile_frame(renaming->profile, caller_id);
    const struct symbol *symbol = frame_symbol(frame);
    if (caller->is_return)
        return caller->object
                   ? object_folded_callee(frame->object, symbol, caller->object, caller->offset)
                   : NULL;
    /* A precise event's callchain is headed by another address of the sampled function. */
    bool repeats = caller_id >= renaming->first_new && frame_symbol(caller) == symbol;
    return repeats ? renaming->symbols.items[caller_id - renaming->first_new] : NULL;
}

static frame_id renamed(struct renaming *renaming, frame_id id, stack_id callers)
{
    struct profile *profile = renaming->profile;
    struct frame frame = *profile_frame(profile, id);
    const struct symbol *symbol =
        callers == NO_ID ? NULL : called_symbol(renaming, &frame, profile->stacks[callers].frame);
    if (!symbol)
        return id;
    uint64_t key[] = {id, (uintptr_t)symbol};
    frame_id new = renaming->first_new + intern(&renaming->frames, key, sizeof key);
    if (new == profile->frame_count) {
        frame.function = profile_symbol_function(profile, frame.object, symbol, frame.cpumode);
        profile->frame_count = stable_append(&profile->frames, &frame, sizeof frame) + 1;
        vec_push(&renaming->symbols, symbol);
    }
    return new;
}

void builder_name_folded_frames(struct builder *builder)
{
    struct profile *profile = builder->profile;
    bool *awaiting = profile->stack_count ? find_awaiting_frames(profile) : NULL;
    if (!awaiting)
        return;
    struct renaming renaming = {profile, profile->frame_count};
    for (struct stack *node = profile->stacks; node < profile->stacks + profile->stack_count;
         node++)
        if (awaiting[node->frame])
            node->frame = renamed(&renaming, node->frame, node->parent);
    for (bucket_id id = 0; id < profile->bucket_count; id++) {
        struct bucket *bucket = &profile->buckets[id];
        if (awaiting[bucket->frame])
            bucket->frame = renamed(&renaming, bucket->frame, bucket->stack);
        if (profile->options.skip_stacks)
            bucket->stack = NO_ID;
    }
    profile_label_namesakes(profile);
    intern_deinit(&renaming.frames);
    vec_deinit(&renaming.symbols);
    free(awaiting);
}
