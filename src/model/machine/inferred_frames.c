#include "model/machine/inferred_frames.h"

#include "base/cache_lines.h"
#include "symbols/objects/canonical.h"

enum { MAX_ANSWERS = 1 << 18, MAX_REGIONS = 4096, DECISION_BITS = 13, KEPT_ENTRIES = 2 };

struct caller_answer {
    uint32_t first_caller;
    uint8_t count;
    uint8_t gap;
    bool heeds_files; /* the process's other files had a say */
};

struct frame_decision {
    uint64_t caller, below;
    uint64_t regions_hash; /* 0 unless the process's other files had a say */
    uint32_t lineage;
    bool skips_call;
    uint8_t gap, count;
    struct stack_entry entries[KEPT_ENTRIES];
};

static struct location locate_region(const struct thread_state *thread, const struct region *region)
{
    const struct mapping *mapping = region->mapping;
    if (mapping->as_generated)
        return thread_locate(thread, CPUMODE_USER, region->start, false, 0);
    return (struct location){region->start, mapping_offset(mapping, region->start), mapping,
                             object_canonical(mapping->object)};
}

static bool is_listed(const struct frame_inferrer *inferrer, const struct object *object)
{
    for (size_t i = inferrer->files.count; i--;)
        if (inferrer->files.items[i] == object)
            return true;
    return false;
}

static bool list_region(void *context, const struct region *region)
{
    struct frame_inferrer *inferrer = context;
    struct object *object =
        region->mapping->absolute ? NULL : locate_region(inferrer->thread, region).object;
    if (object && object_kind(object) == OBJECT_FILE) {
        vec_push(&inferrer->regions, region);
        if (!is_listed(inferrer, object))
            vec_push(&inferrer->files, object);
        inferrer->regions_hash =
            hash_step(hash_step(inferrer->regions_hash, (uintptr_t)object), region->start);
    }
    return ++inferrer->regions_seen <= MAX_REGIONS;
}

static void list_files(struct frame_inferrer *inferrer)
{
    const struct thread_state *thread = inferrer->thread;
    inferrer->was_asked = true;
    if (inferrer->has_listed && inferrer->listed == thread->files)
        return;
    inferrer->has_listed = true;
    inferrer->listed = thread->files;
    inferrer->files.count = inferrer->regions.count = inferrer->regions_seen = 0;
    inferrer->regions_hash = hash_seed;
    /* From part of the files, a name might seem to have one meaning. */
    if (!space_each(thread->files, list_region, inferrer))
        inferrer->files.count = 0;
    inferrer->regions_hash = hash_step(inferrer->regions_hash, inferrer->files.count) | 1;
    uint64_t hash = hash_seed;
    vec_each (file, &inferrer->files)
        hash = hash_step(hash, (uintptr_t)*file);
    inferrer->files_hash = hash | 1;
}

static struct library_list libraries_of(void *context)
{
    struct frame_inferrer *inferrer = context;
    list_files(inferrer);
    return (struct library_list){inferrer->files.items, inferrer->files.count,
                                 inferrer->files_hash};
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

static void forget_answers(struct frame_inferrer *inferrer)
{
    intern_deinit(&inferrer->questions);
    vec_deinit(&inferrer->answers);
    vec_deinit(&inferrer->callers);
    link_memo_deinit(&inferrer->links);
}

static struct caller_answer answer_afresh(struct frame_inferrer *inferrer,
                                          const struct caller_question *question)
{
    struct hidden_callers found = find_hidden_callers(question);
    struct caller_answer answer = {inferrer->callers.count, found.count, found.gap,
                                   inferrer->was_asked};
    for (size_t i = 0; i < found.count; i++)
        vec_push(&inferrer->callers, found.callers[i]);
    return answer;
}

/* An answer that heeds the process's files is kept under their hash too. */
static struct caller_answer answer_of(struct frame_inferrer *inferrer,
                                      const struct caller_question *question)
{
    if (inferrer->answers.count + inferrer->links.links.count > MAX_ANSWERS)
        forget_answers(inferrer);
    uint64_t key[] = {
        (uintptr_t)question->caller.object + question->call.kind, question->call.target,
        (uintptr_t)question->below.object + question->skips_call, question->below.start, 0};
    uint32_t id = intern(&inferrer->questions, key, sizeof key);
    bool is_new = id == inferrer->answers.count;
    struct caller_answer answer =
        is_new ? answer_afresh(inferrer, question) : inferrer->answers.items[id];
    if (is_new)
        vec_push(&inferrer->answers, answer);
    if (!answer.heeds_files)
        return answer;
    list_files(inferrer);
    key[ARRAY_SIZE(key) - 1] = inferrer->files_hash;
    id = intern(&inferrer->questions, key, sizeof key);
    if (id < inferrer->answers.count)
        return inferrer->answers.items[id];
    if (!is_new)
        answer = answer_afresh(inferrer, question);
    return *vec_push(&inferrer->answers, answer);
}

/* Leaves all of its entries in the inferrer. */
static struct frame_decision decide(struct frame_inferrer *inferrer, struct stack_sites *sites,
                                    const struct placed_site *caller,
                                    const struct placed_site *below, bool skips_call)
{
    const struct stack_site *upper = stack_sites_get(sites, caller);
    const struct stack_site *lower = stack_sites_get(sites, below);
    struct caller_question question = {upper->function,
                                       upper->call,
                                       lower->function,
                                       skips_call,
                                       {libraries_of, inferrer, &inferrer->links}};
    question.caller.object = upper->object;
    inferrer->was_asked = false;
    struct caller_answer answer = answer_of(inferrer, &question);
    struct frame_decision decision = {caller->address, below->function, 0,
                                      caller->lineage, skips_call,      answer.gap};
    const uint64_t bases[] = {caller->address - upper->offset, below->address - lower->offset};
    for (size_t i = answer.count; i--;) {
        const struct hidden_caller *hidden = &inferrer->callers.items[answer.first_caller + i];
        uint64_t address = address_of(inferrer, hidden, bases);
        if (address)
            inferrer->entries[decision.count++] = (struct stack_entry){
                address, CPUMODE_USER, true, hidden->site_unknown ? INFERRED_FUNCTION : INFERRED};
        else
            decision.gap = GAP_CERTAIN;
    }
    memcpy(decision.entries, inferrer->entries, sizeof decision.entries);
    decision.regions_hash = inferrer->was_asked ? inferrer->regions_hash : 0;
    return decision;
}

struct inferred_frames infer_frames(struct frame_inferrer *inferrer, struct stack_sites *sites,
                                    const struct thread_state *thread,
                                    const struct placed_site *caller,
                                    const struct placed_site *below, bool skips_call)
{
    if (!inferrer->decisions)
        inferrer->decisions =
            cache_lines_allocate(sizeof(struct frame_decision) << DECISION_BITS, &inferrer->block);
    inferrer->thread = thread;
    struct frame_decision *kept =
        &inferrer->decisions[hash_step(hash_step(0, caller->address), below->function) >>
                             (64 - DECISION_BITS)];
    bool holds = kept->caller == caller->address && kept->below == below->function &&
                 kept->lineage == caller->lineage && kept->skips_call == skips_call &&
                 kept->count <= KEPT_ENTRIES;
    if (holds && kept->regions_hash) {
        list_files(inferrer);
        holds = kept->regions_hash == inferrer->regions_hash;
    }
    if (!holds)
        *kept = decide(inferrer, sites, caller, below, skips_call);
    return (struct inferred_frames){holds ? kept->entries : inferrer->entries, kept->count,
                                    kept->gap};
}

void frame_inferrer_deinit(struct frame_inferrer *inferrer)
{
    forget_answers(inferrer);
    free(inferrer->block);
    vec_deinit(&inferrer->files);
    vec_deinit(&inferrer->regions);
}
