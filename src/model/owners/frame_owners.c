#include "model/owners/frame_owners.h"

#include "model/functions/functions.h"
#include "model/functions/inlines.h"
#include "model/profile/cache.h"

struct known_owner {
    struct frame_owner owner;
    bool is_known;
    frame_id library_plus_one;
};

struct frame_owners {
    struct profile *profile;
    owner_rules rules;
    struct owner_judge judge;
    VEC(struct known_owner) known; /* by function */
};

static void frame_owners_deinit(void *cache)
{
    struct frame_owners *owners = cache;
    owner_judge_deinit(&owners->judge);
    owner_rules_deinit(&owners->rules);
    vec_deinit(&owners->known);
}

static const struct cache_class owners_cache = {sizeof(struct frame_owners), frame_owners_deinit};

struct frame_owners *frame_owners_of(struct profile *profile, const owner_rules *rules)
{
    struct frame_owners *owners = profile_cache(profile, &owners_cache);
    if (!owners->profile || !owner_rules_equal(&owners->rules, rules)) {
        frame_owners_deinit(owners);
        *owners =
            (struct frame_owners){profile, owner_rules_copy(rules), .judge.rules = &owners->rules};
    }
    return owners;
}

static struct known_owner *known_of(struct frame_owners *owners, const struct frame *frame)
{
    while (owners->known.count <= frame->function)
        vec_push(&owners->known, {.is_known = false});
    return &owners->known.items[frame->function];
}

struct frame_owner frame_owner(struct frame_owners *owners, frame_id id)
{
    const struct frame *frame = profile_frame(owners->profile, id);
    struct known_owner *known = known_of(owners, frame);
    if (!known->is_known) {
        struct written_code code = written_code_of(owners->profile, frame->function);
        struct owner owner = judge_owner(&owners->judge, &code);
        *known = (struct known_owner){{owner.rank, owner.role}, true};
    }
    return known->owner;
}

frame_id library_frame(struct frame_owners *owners, frame_id id)
{
    const struct frame *frame = profile_frame(owners->profile, id);
    struct known_owner *known = known_of(owners, frame);
    if (!known->library_plus_one) {
        struct written_code code = written_code_of(owners->profile, frame->function);
        struct owner owner = judge_owner(&owners->judge, &code);
        struct text label = {0};
        /* Such as [unsampled], which is a row of that kind already. */
        bool is_made_up = !code.object && code.name;
        owner_label(&owner, &code, &label);
        /* A runtime, like the kernel, has one row for all its objects. */
        bool is_object = owner.evidence == BY_OBJECT && owner.role != ROLE_MACHINERY;
        uint32_t object_name = is_object
                                   ? profile_function(owners->profile, frame->function)->object_name
                                   : profile_intern(owners->profile, text_string(&label));
        known->library_plus_one =
            1 + (is_made_up ? id
                            : profile_library_frame(owners->profile, text_string(&label),
                                                    object_name, frame->cpumode));
        text_deinit(&label);
    }
    return known->library_plus_one - 1;
}

bool place_has_own_code(struct frame_owners *owners, frame_id frame, bool inlines)
{
    size_t count = 0;
    const frame_id *inlined =
        inlines ? profile_inlined_frames(owners->profile, frame, false, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        if (!frame_owner(owners, inlined[i]).rank)
            return true;
    return !frame_owner(owners, frame).rank;
}
