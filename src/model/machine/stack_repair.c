#include "model/machine/stack_repair.h"

#include "symbols/unwind/unwind_tables.h"

struct repair {
    struct stack_repairer *repairer;
    struct repair_request request;
    struct raw_stack stack;
    struct placed_site below;
    bool below_is_leaf;
    enum stack_end gap; /* STACK_COMPLETE, or the worst that is missing within */
};

static struct stack_site *site_of(struct repair *repair, struct placed_site placed)
{
    return stack_sites_get(&repair->repairer->sites, placed);
}

static struct placed_site place(struct repair *repair, struct stack_entry entry)
{
    return stack_sites_find(&repair->repairer->sites, repair->request.thread, entry);
}

static bool below_may_skip_call(const struct repair *repair)
{
    enum frameless_reach needed = repair->below_is_leaf ? LEAF_HIDES_CALLER : ANY_HIDES_CALLER;
    return repair->request.reach >= needed && repair->below.may_be_frameless;
}

static bool below_skips_call(struct repair *repair)
{
    return below_may_skip_call(repair) &&
           stack_sites_is_frameless(&repair->repairer->sites, repair->below);
}

/* A frame pointer that was really set, and unwind rules up to here, cannot have led astray. Nor is
 * generated code doubted: some JITs make up return addresses. */
static bool may_have_strayed(struct repair *repair)
{
    const struct stack_site *below = site_of(repair, repair->below);
    return repair->request.is_unwound ? below->function.object != NULL : below_skips_call(repair);
}

static bool end_stack(struct repair *repair, enum stack_end end)
{
    repair->stack.end = end;
    return false;
}

static bool end_astray(struct repair *repair)
{
    bool lacked_rules = repair->stack.end == STACK_NO_RULES;
    return end_stack(repair, !repair->request.is_unwound ? STACK_NO_FRAME_POINTER
                             : lacked_rules              ? STACK_NO_RULES
                                                         : STACK_BAD);
}

/* An address in no mapping may be code whose record was lost, if the stack goes on from it. */
static bool keeps_unmapped(struct repair *repair, size_t index)
{
    const struct stack_site *below = site_of(repair, repair->below);
    if (!below->object || !unwind_tables_of(below->object)->arch)
        return true;
    bool is_end_mark = !repair->stack.entries[index].address;
    if (!is_end_mark && below->role != ROLE_STARTUP && !may_have_strayed(repair))
        return true;
    repair->stack.heeds_all_mappings = true;
    for (size_t i = index + 1; i < repair->stack.count; i++)
        if (place(repair, repair->stack.entries[i]).site)
            return true;
    return is_end_mark ? false : end_astray(repair);
}

static bool is_signal_return(const struct stack_site *site)
{
    struct unwind_rule rule;
    return unwind_tables_rule(unwind_tables_of(site->object), site->offset, false, &rule) ==
               RULE_FOUND &&
           rule.is_signal_frame;
}

/* No call lies before ENTRY. A signal's or a fiber's first return address is planted, and points at
 * the start of a function. Adds it if it can be that, and returns whether the stack goes on. */
static bool take_uncalled(struct repair *repair, struct stack_entry entry,
                          struct placed_site caller)
{
    struct stack_entry planted = {entry.address, entry.cpumode, false};
    struct placed_site there = place(repair, planted);
    const struct stack_site *site = site_of(repair, there);
    bool is_start = there.function == entry.address;
    bool is_signal = site->object && is_signal_return(site);
    bool is_doubted = may_have_strayed(repair);
    if (below_skips_call(repair))
        repair->gap = STACK_SKIPS_CALLER;
    if (is_signal ||
        (is_start && (site->role == ROLE_ROOT || !site->function.symbol || !is_doubted))) {
        vec_push(&repair->repairer->entries, planted);
        repair->below = there;
        return is_signal || end_stack(repair, STACK_COMPLETE);
    }
    bool is_root = site_of(repair, caller)->role == ROLE_ROOT;
    if (is_doubted && !is_root)
        return end_astray(repair);
    vec_push(&repair->repairer->entries, entry);
    /* Code that does not fit the stack says nothing about the next frame either. */
    repair->below = (struct placed_site){0};
    return !is_root || end_stack(repair, STACK_COMPLETE);
}

static void add_hidden_callers(struct repair *repair, struct placed_site caller)
{
    struct stack_repairer *repairer = repair->repairer;
    if (!repair->below.function || caller.called == repair->below.function)
        return;
    enum call_kind call = site_of(repair, caller)->call.kind;
    bool skips_call = below_skips_call(repair);
    struct inferred_frames found = {.some_missing = skips_call};
    if (repair->request.infers && call >= (skips_call ? CALL_INDIRECT : CALL_DIRECT))
        found = infer_frames(&repairer->inferrer, &repairer->sites, repair->request.thread, caller,
                             repair->below, skips_call);
    for (size_t i = 0; i < found.count; i++)
        vec_push(&repairer->entries, found.entries[i]);
    repair->stack.heeds_all_mappings |= found.heeds_all_mappings;
    if (found.some_missing)
        repair->gap = MAX(repair->gap, skips_call              ? STACK_SKIPS_CALLER
                                       : repair->below_is_leaf ? STACK_HIDES_LAST_TAIL_CALL
                                                               : STACK_HIDES_TAIL_CALL);
}

/* The rare cases. Returns whether the stack goes on after the entry at INDEX. */
static bool take_caller(struct repair *repair, size_t index, struct placed_site caller)
{
    struct stack_entry entry = repair->stack.entries[index];
    const struct stack_site *below = site_of(repair, repair->below);
    if (below->role == ROLE_SWITCHES_STACK && repair->request.is_unwound)
        return end_stack(repair, STACK_SWITCHED);
    if (below->role == ROLE_INJECTED && site_of(repair, caller)->call.kind == CALL_ABSENT) {
        entry.is_return = false;
        caller = place(repair, entry);
    }
    if (!caller.site && !keeps_unmapped(repair, index))
        return false;
    if (site_of(repair, caller)->call.kind == CALL_ABSENT)
        return take_uncalled(repair, entry, caller);
    add_hidden_callers(repair, caller);
    vec_push(&repair->repairer->entries, entry);
    repair->below = caller;
    return site_of(repair, caller)->role != ROLE_ROOT || end_stack(repair, STACK_COMPLETE);
}

/* What the last frames say about a stack that seemed to break off. */
static enum stack_end judge_end(struct repair *repair)
{
    const stack_entries *entries = &repair->repairer->entries;
    enum stack_end end = repair->stack.end;
    enum stack_role last = site_of(repair, repair->below)->role;
    if (last == ROLE_SWITCHES_STACK && repair->request.is_unwound)
        return STACK_SWITCHED;
    if (end == STACK_NO_RULES || end == STACK_NO_FRAME_POINTER || end == STACK_BAD) {
        bool after_main = entries->count - repair->request.first_user > 1 &&
                          site_of(repair, place(repair, vec_last(entries)[-1]))->role == ROLE_MAIN;
        if (last == ROLE_ROOT || last == ROLE_STARTUP || last == ROLE_MAIN || after_main)
            end = STACK_COMPLETE;
    }
    return end == STACK_COMPLETE ? repair->gap : end;
}

struct raw_stack stack_repair(struct stack_repairer *repairer, struct raw_stack stack,
                              const struct repair_request *request)
{
    stack_entries *out = &repairer->entries;
    struct repair repair = {repairer, *request, stack, .below_is_leaf = true, STACK_COMPLETE};
    stack_sites_begin(&repairer->sites);
    size_t next = request->first_user + 1;
    out->count = 0;
    vec_reserve(out, stack.count);
    for (size_t i = next; i < stack.count; i++)
        __builtin_prefetch(placed_site_slot(&repairer->sites, stack.entries[i].address));
    memcpy(out->items, stack.entries, next * sizeof *out->items);
    out->count = next;
    repair.below = place(&repair, stack.entries[request->first_user]);
    for (; next < stack.count; next++, repair.below_is_leaf = false) {
        struct placed_site caller = place(&repair, stack.entries[next]);
        bool is_plain = caller.called == repair.below.function ||
                        (caller.called == CALLS_ANYTHING && !below_may_skip_call(&repair));
        if (is_plain && !caller.has_role && !repair.below.has_role) {
            vec_push(out, stack.entries[next]);
            repair.below = caller;
        } else if (!take_caller(&repair, next, caller)) {
            break;
        }
    }
    return (struct raw_stack){out->items, out->count, judge_end(&repair),
                              repair.stack.heeds_all_mappings};
}

uint64_t stack_repair_leaf_key(struct stack_repairer *repairer, const struct thread_state *thread,
                               uint64_t address, uint64_t caller)
{
    stack_sites_begin(&repairer->sites);
    struct placed_site leaf =
        stack_sites_find(&repairer->sites, thread, (struct stack_entry){address, CPUMODE_USER});
    struct stack_entry next = {caller, CPUMODE_USER, true};
    /* Mostly the call names the function, and its unwind rules need not be read. */
    if (stack_sites_find(&repairer->sites, thread, next).called == leaf.function)
        return leaf.function << 1;
    struct stack_site *site = stack_sites_get(&repairer->sites, leaf);
    return (leaf.function ?: (uintptr_t)site->object) << 1 |
           stack_sites_is_frameless(&repairer->sites, leaf);
}

void stack_repairer_deinit(struct stack_repairer *repairer)
{
    stack_sites_deinit(&repairer->sites);
    frame_inferrer_deinit(&repairer->inferrer);
    vec_deinit(&repairer->entries);
}
