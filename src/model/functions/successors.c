#include "model/functions/successors.h"

#include "model/functions/functions.h"

static uint64_t hash_string(const char *string)
{
    return hash_bytes(string, strlen(string));
}

uint64_t function_mark(const struct profile *profile, function_id id)
{
    if (id == NO_ID)
        return 0;
    const struct function *function = profile_function(profile, id);
    bool has_place =
        !function->name ||
        (function->identity && !(function->inlined && profile->options.inlines_stand_alone));
    uint64_t mark = hash_string(profile_string(profile, function->object_name));
    mark = hash_step(mark, function->name ? hash_string(function->name) : 0);
    mark = hash_step(mark, (uint64_t)function->cpumode << 1 | function->inlined);
    /* Generated code is placed anew each time that its file is read. */
    if (has_place && !(function->name && function->object && object_is_absolute(function->object) &&
                       !object_in_kernel(function->object)))
        mark = hash_step(mark, function->offset);
    return mark;
}

bool succession_keeps_objects(const struct succession *succession)
{
    for (const struct input *input = succession->new->inputs[0]; input; input = input->lender)
        if (input->objects == succession->old->inputs[0]->objects)
            return true;
    return false;
}

function_id successor_of(struct succession *succession, function_id id)
{
    struct profile *new = succession->new;
    if (id == NO_ID)
        return NO_ID;
    if (!succession->functions.count)
        for (function_id each = 0; each < new->functions.count; each++)
            if (intern_u64(&succession->marks, function_mark(new, each)) ==
                succession->functions.count)
                vec_push(&succession->functions, each);
    uint32_t known = intern_find_u64(&succession->marks, function_mark(succession->old, id));
    if (known != NO_ID)
        return succession->functions.items[known];
    const struct function *function = profile_function(succession->old, id);
    if (!function->symbol || !function->identity || function->inlined ||
        !succession_keeps_objects(succession))
        return NO_ID;
    frame_id frame =
        profile_frame_at(new, function->object, function->symbol->start, function->cpumode);
    return profile_frame(new, frame)->function;
}

uint32_t successor_of_string(struct succession *succession, uint32_t string)
{
    return profile_intern(succession->new, profile_string(succession->old, string));
}

void succession_deinit(struct succession *succession)
{
    intern_deinit(&succession->marks);
    vec_deinit(&succession->functions);
}
