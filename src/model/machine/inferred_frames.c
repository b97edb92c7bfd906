#include "model/machine/inferred_frames.h"

#include "symbols/unwind/hidden_callers.h"

enum { MAX_DECISIONS = 1 << 18, MAX_REGIONS = 4096 };

struct frame_decision {
    uint64_t files_hash; /* 0 unless the process's other files had a say */
    uint32_t first_entry;
    uint8_t count;
    bool some_missing;
};

static struct location locate_region(const struct thread_state *thread, const struct region *region)
{
    return thread_locate(thread, CPUMODE_USER, region->start, false, 0);
}

static bool is_listed(const struct frame_inferrer *inferrer, const struct object *object)
{
    for (size_t i = inferrer->files.count; i--;)
        if (inferrer->files.items[i] == object)
            return true;
    return false;
}

static void list_files(struct frame_inferrer *inferrer)
{
    const struct thread_state *thread = inferrer->thread;
    inferrer->was_asked = true;
    if (inferrer->has_listed && stamp_still_holds(inferrer->stamp, false, thread->user_stamp))
        return;
    inferrer->has_listed = true;
    inferrer->stamp = thread->user_stamp;
    inferrer->files.count = inferrer->regions.count = 0;
    uint64_t hash = hash_seed;
    const struct region *region = space_next(thread->user, 0);
    for (size_t seen = 0; region && seen < MAX_REGIONS; seen++) {
        struct object *object =
            region->mapping->absolute ? NULL : locate_region(thread, region).object;
        if (object && object_kind(object) == OBJECT_FILE) {
            vec_push(&inferrer->regions, region);
            if (!is_listed(inferrer, object))
                vec_push(&inferrer->files, object);
            hash = hash_step(hash_step(hash, (uintptr_t)object), region->start);
        }
        region = space_next(thread->user, region->end);
    }
    /* From part of the files, a name might seem to have one meaning. */
    if (region)
        inferrer->files.count = 0;
    inferrer->files_hash = hash_step(hash, inferrer->files.count) | 1;
}

static struct object *const *libraries_of(void *context, size_t *count)
{
    struct frame_inferrer *inferrer = context;
    list_files(inferrer);
    *count = inferrer->files.count;
    return inferrer->files.items;
}

static bool lies_at(const struct thread_state *thread, uint64_t address,
                    const struct hidden_caller *caller)
{
    struct location at = thread_locate(thread, CPUMODE_USER, address, true, 0);
    return at.object == caller->object && at.offset == caller->offset;
}

/* BASES are where the files of the two frames would begin. 0 if the code is not mapped. */
static uint64_t address_of(struct frame_inferrer *inferrer, const struct hidden_caller *caller,
                           const uint64_t bases[2])
{
    for (int i = 0; i < 2; i++)
        if (lies_at(inferrer->thread, bases[i] + caller->offset, caller))
            return bases[i] + caller->offset;
    list_files(inferrer);
    vec_each (region, &inferrer->regions) {
        uint64_t address =
            (*region)->start - locate_region(inferrer->thread, *region).offset + caller->offset;
        if (lies_at(inferrer->thread, address, caller))
            return address;
    }
    return 0;
}

static struct frame_decision decide(struct frame_inferrer *inferrer, struct stack_sites *sites,
                                    struct placed_site caller, struct placed_site below,
                                    bool skips_call)
{
    const struct stack_site *upper = stack_sites_get(sites, caller);
    const struct stack_site *lower = stack_sites_get(sites, below);
    struct caller_question question = {
        upper->function, upper->call, lower->function, skips_call, {libraries_of, inferrer}};
    question.caller.object = upper->object;
    inferrer->was_asked = false;
    struct hidden_callers found = find_hidden_callers(&question);
    struct frame_decision decision = {0, inferrer->entries.count, 0, found.some_missing};
    const uint64_t bases[] = {caller.address - upper->offset, below.address - lower->offset};
    for (size_t i = found.count; i--;) {
        uint64_t address = address_of(inferrer, &found.callers[i], bases);
        if (address)
            vec_push(&inferrer->entries,
                     {address, CPUMODE_USER, true,
                      found.callers[i].site_unknown ? INFERRED_FUNCTION : INFERRED});
        decision.some_missing |= !address;
    }
    decision.count = inferrer->entries.count - decision.first_entry;
    decision.files_hash = inferrer->was_asked ? inferrer->files_hash : 0;
    return decision;
}

static void forget_decisions(struct frame_inferrer *inferrer)
{
    intern_deinit(&inferrer->pairs);
    vec_deinit(&inferrer->decisions);
    vec_deinit(&inferrer->entries);
}

struct inferred_frames infer_frames(struct frame_inferrer *inferrer, struct stack_sites *sites,
                                    const struct thread_state *thread, struct placed_site caller,
                                    struct placed_site below, bool skips_call)
{
    if (inferrer->decisions.count + inferrer->entries.count > MAX_DECISIONS)
        forget_decisions(inferrer);
    inferrer->thread = thread;
    uint64_t pair[] = {caller.address, below.function, 2ULL * caller.lineage + skips_call};
    uint32_t id = intern(&inferrer->pairs, pair, sizeof pair);
    bool is_new = id == inferrer->decisions.count;
    struct frame_decision *decision =
        is_new ? vec_push(&inferrer->decisions, {0}) : &inferrer->decisions.items[id];
    if (decision->files_hash)
        list_files(inferrer);
    if (is_new || (decision->files_hash && decision->files_hash != inferrer->files_hash))
        *decision = decide(inferrer, sites, caller, below, skips_call);
    return (struct inferred_frames){
        decision->count ? inferrer->entries.items + decision->first_entry : NULL, decision->count,
        decision->some_missing, decision->files_hash};
}

void frame_inferrer_deinit(struct frame_inferrer *inferrer)
{
    forget_decisions(inferrer);
    vec_deinit(&inferrer->files);
    vec_deinit(&inferrer->regions);
}
