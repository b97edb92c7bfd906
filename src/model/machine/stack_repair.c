#include "model/machine/stack_repair.h"

#include "symbols/unwind/unwind_tables.h"

struct repair {
    struct stack_repairer *repairer;
    const struct repair_request *request;
    struct raw_stack stack;
    struct placed_site below;
    bool below_is_leaf;
    enum stack_end gap; /* STACK_COMPLETE, or the worst that is missing within */
};

static struct stack_site *site_of(struct repair *repair, const struct placed_site *placed)
{
    return stack_sites_get(&repair->repairer->sites, placed);
}

/* These two spare most callers a look at the site, which is seldom in the cache. */
static enum stack_role role_of(struct repair *repair, const struct placed_site *placed)
{
    return placed->has_role ? site_of(repair, placed)->role : ROLE_NONE;
}

static enum call_kind call_of(struct repair *repair, const struct placed_site *placed)
{
    return placed->called < CALLS_DOUBTFULLY ? CALL_DIRECT : site_of(repair, placed)->call.kind;
}

/* Valid until the next is placed. */
static const struct placed_site *place(struct repair *repair, struct stack_entry entry)
{
    return stack_sites_find(&repair->repairer->sites, repair->request->thread, entry);
}

static bool below_may_skip_call(const struct repair *repair)
{
    enum frameless_reach needed = repair->below_is_leaf ? LEAF_HIDES_CALLER : ANY_HIDES_CALLER;
    return repair->request->reach >= needed && repair->below.may_be_frameless;
}

static bool below_skips_call(struct repair *repair)
{
    return below_may_skip_call(repair) &&
           stack_sites_is_frameless(&repair->repairer->sites, &repair->below);
}

/* A frame pointer that was really set, and unwind rules up to here, cannot have led astray. Nor is
 * generated code doubted: some JITs make up return addresses. */
static bool may_have_strayed(struct repair *repair)
{
    const struct stack_site *below = site_of(repair, &repair->below);
    return repair->request->is_unwound ? below->function.object != NULL : below_skips_call(repair);
}

static bool end_stack(struct repair *repair, enum stack_end end)
{
    repair->stack.end = end;
    return false;
}

static bool end_astray(struct repair *repair)
{
    bool lacked_rules = repair->stack.end == STACK_NO_RULES;
    return end_stack(repair, !repair->request->is_unwound ? STACK_NO_FRAME_POINTER
                             : lacked_rules               ? STACK_NO_RULES
                                                          : STACK_BAD);
}

/* An address in no mapping may be code whose record was lost, if the stack goes on from it. */
static bool keeps_unmapped(struct repair *repair, size_t index)
{
    const struct stack_site *below = site_of(repair, &repair->below);
    repair->stack.heeds_all_mappings = true;
    if (!below->object || !unwind_tables_of(below->object)->arch)
        return true;
    bool is_end_mark = !repair->stack.entries[index].address;
    if (!is_end_mark && below->role != ROLE_STARTUP && !may_have_strayed(repair))
        return true;
    for (size_t i = index + 1; i < repair->stack.count; i++)
        if (place(repair, repair->stack.entries[i])->site)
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
                          const struct placed_site *caller)
{
    struct stack_entry planted = {entry.address, entry.cpumode, false};
    struct placed_site there = *place(repair, planted);
    const struct stack_site *site = site_of(repair, &there);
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

/* Whether tail calls may lie between the call before CALLER and the frame below. */
static bool may_hide_tail_call(struct repair *repair, const struct placed_site *caller)
{
    enum call_kind call = call_of(repair, caller);
    if (call > CALL_INDIRECT)
        return true;
    /* Start-up code calls `main`, which may have jumped into a library. */
    if (role_of(repair, caller) == ROLE_STARTUP && role_of(repair, &repair->below) != ROLE_MAIN &&
        site_of(repair, &repair->below)->function.symbol && call == CALL_INDIRECT)
        return true;
    return stack_sites_is_tail_called(&repair->repairer->sites, &repair->below) &&
           call == CALL_INDIRECT;
}

static void add_hidden_callers(struct repair *repair, const struct placed_site *caller)
{
    struct stack_repairer *repairer = repair->repairer;
    if (!repair->below.function || caller->called == repair->below.function)
        return;
    enum call_kind call = call_of(repair, caller);
    bool skips_call = below_skips_call(repair);
    struct inferred_frames found = {.gap = skips_call ? GAP_CERTAIN : GAP_NONE};
    if (repair->request->infers &&
        (skips_call ? call >= CALL_INDIRECT : may_hide_tail_call(repair, caller)))
        found = infer_frames(&repairer->inferrer, &repairer->sites, repair->request->thread, caller,
                             &repair->below, skips_call);
    for (size_t i = 0; i < found.count; i++)
        if (vec_push(&repairer->entries, found.entries[i])->inferred == INFERRED_FUNCTION)
            repair->gap = MAX(repair->gap, STACK_HIDES_CALL_SITE);
    if (found.gap == GAP_POSSIBLE)
        repair->gap = MAX(repair->gap, STACK_MAY_HIDE_TAIL_CALL);
    else if (found.gap)
        repair->gap = MAX(repair->gap, skips_call              ? STACK_SKIPS_CALLER
                                       : repair->below_is_leaf ? STACK_HIDES_LAST_TAIL_CALL
                                                               : STACK_HIDES_TAIL_CALL);
}

/* The rare cases. Returns whether the stack goes on after the entry at INDEX. */
static __attribute__((noinline)) bool take_caller(struct repair *repair, size_t index,
                                                  const struct placed_site *found)
{
    struct placed_site copy = *found;
    const struct placed_site *caller = &copy;
    struct stack_entry entry = repair->stack.entries[index];
    enum stack_role below = role_of(repair, &repair->below);
    if (below == ROLE_SWITCHES_STACK && repair->request->is_unwound)
        return end_stack(repair, STACK_SWITCHED);
    /* The register holds whatever the start-up code left there, such as a table of constructors. */
    if (below == ROLE_STARTUP && !repair->below_is_leaf && below_skips_call(repair))
        return end_stack(repair, STACK_COMPLETE);
    if (below == ROLE_INJECTED && call_of(repair, caller) == CALL_ABSENT) {
        entry.is_return = false;
        copy = *place(repair, entry);
    }
    if (!caller->site && !keeps_unmapped(repair, index))
        return false;
    if (call_of(repair, caller) == CALL_ABSENT)
        return take_uncalled(repair, entry, caller);
    add_hidden_callers(repair, caller);
    vec_push(&repair->repairer->entries, entry);
    repair->below = *caller;
    return role_of(repair, caller) != ROLE_ROOT || end_stack(repair, STACK_COMPLETE);
}

/* What the last frames say about a stack that seemed to break off. */
static enum stack_end judge_end(struct repair *repair)
{
    const stack_entries *entries = &repair->repairer->entries;
    enum stack_end end = repair->stack.end;
    enum stack_role last = site_of(repair, &repair->below)->role;
    if (last == ROLE_SWITCHES_STACK && repair->request->is_unwound)
        return STACK_SWITCHED;
    if (end == STACK_NO_RULES || end == STACK_NO_FRAME_POINTER || end == STACK_BAD) {
        bool after_main = entries->count - repair->request->first_user > 1 &&
                          site_of(repair, place(repair, vec_last(entries)[-1]))->role == ROLE_MAIN;
        if (last == ROLE_ROOT || last == ROLE_STARTUP || last == ROLE_MAIN || after_main)
            end = STACK_COMPLETE;
    }
    return end;
}

/* Keeps what is known of the outer entries that the stack shares with the last one. */
static void align_with_last(struct repair *repair)
{
    struct last_repair *last = &repair->repairer->last;
    const struct repair_request *request = repair->request;
    const struct stack_entry *outermost = &repair->stack.entries[repair->stack.count - 1];
    unsigned manner =
        repair->stack.end << 4 | request->reach << 2 | request->is_unwound << 1 | request->infers;
    size_t count = repair->stack.count - request->first_user - 1;
    bool holds = stamp_still_holds(last->stamp, last->all_mapped, request->thread->user_stamp) &&
                 last->files == request->thread->files && last->manner == manner;
    size_t most = holds ? MIN(count, last->callers.count) : 0;
    size_t shared = 0;
    while (shared < most && last->callers.items[shared].address == (outermost - shared)->address)
        shared++;
    last->stamp = request->thread->user_stamp;
    last->files = request->thread->files;
    last->manner = manner;
    last->callers.count = shared;
    vec_reserve(&last->callers, count - shared);
    last->callers.count = count;
    struct repaired_callers *callers = last->callers.items;
    for (size_t i = count; i-- > shared;) {
        prefetch(placed_site_slot(&repair->repairer->sites, (outermost - i)->address));
        callers[i] = (struct repaired_callers){(outermost - i)->address};
    }
}

static struct repaired_callers *callers_of(struct repair *repair, size_t index)
{
    return &repair->repairer->last.callers.items[repair->stack.count - 1 - index];
}

/* Takes the entries from FIRST until the stack ends, or its rest is known. Each is left with the
 * position after it and its own gap. Returns the index of the entry that stopped it, or the count.
 */
static size_t take_entries(struct repair *repair, size_t first, bool *rest_is_known)
{
    stack_entries *out = &repair->repairer->entries;
    size_t next = first;
    for (; next < repair->stack.count; next++, repair->below_is_leaf = false) {
        const struct stack_entry *entry = &repair->stack.entries[next];
        const struct placed_site *caller =
            stack_sites_find(&repair->repairer->sites, repair->request->thread, *entry);
        struct repaired_callers *noted = callers_of(repair, next);
        bool is_plain = !caller->has_role && !repair->below.has_role &&
                        (caller->called == repair->below.function ||
                         (caller->called == CALLS_ANYTHING && !below_may_skip_call(repair) &&
                          !repair->below.may_be_tail_called));
        if (is_plain) {
            vec_reserve(out, 1);
            out->items[out->count++] = *entry;
            repair->below = *caller;
        } else if (!take_caller(repair, next, caller)) {
            break;
        }
        /* How a stack ends is judged by its last two frames. */
        *rest_is_known = is_plain && entry->is_return && noted->is_known && noted->count >= 2;
        if (*rest_is_known)
            break;
        *noted = (struct repaired_callers){noted->address, out->count, repair->gap,
                                           is_plain && entry->is_return,
                                           repair->stack.heeds_all_mappings};
        repair->gap = STACK_COMPLETE;
        repair->stack.heeds_all_mappings = false;
    }
    return next;
}

/* Turns what take_entries left into sums over each entry's callers, and the whole stack's. */
static void sum_up(struct repair *repair, size_t first, size_t stop)
{
    for (size_t i = stop; i-- > first;) {
        struct repaired_callers *noted = callers_of(repair, i);
        struct repaired_callers own = *noted;
        noted->count = repair->repairer->entries.count - own.count;
        noted->gap = repair->gap;
        noted->heeds_all_mappings = repair->stack.heeds_all_mappings;
        repair->gap = MAX(repair->gap, own.gap);
        repair->stack.heeds_all_mappings |= own.heeds_all_mappings;
    }
}

static void append_entries(stack_entries *out, const struct stack_entry *entries, size_t count)
{
    vec_reserve(out, count);
    memcpy(out->items + out->count, entries, count * sizeof *entries);
    out->count += count;
}

static struct placed_site place_leaf(struct repair *repair)
{
    const struct stack_entry *leaf = &repair->stack.entries[repair->request->first_user];
    if (repair->request->first_user + 1 < repair->stack.count) {
        const struct placed_site *caller = place(repair, leaf[1]);
        if (placed_site_calls(caller, leaf->address))
            return (struct placed_site){leaf->address, caller->called};
    }
    return *place(repair, *leaf);
}

struct raw_stack stack_repair(struct stack_repairer *repairer, struct raw_stack stack,
                              const struct repair_request *request)
{
    struct last_repair *last = &repairer->last;
    stack_entries *out = &repairer->entries;
    stack_entries spare = last->entries;
    last->entries = *out;
    *out = spare;
    out->count = 0;
    struct repair repair = {repairer, request, stack, .below_is_leaf = true, STACK_COMPLETE};
    size_t first = request->first_user + 1;
    stack_sites_begin(&repairer->sites);
    stack_sites_prefetch(&repairer->sites, stack.entries[first - 1].address);
    align_with_last(&repair);
    append_entries(out, stack.entries, first);
    repair.below = place_leaf(&repair);
    bool rest_is_known = false;
    size_t stop = take_entries(&repair, first, &rest_is_known);
    if (rest_is_known) {
        const struct repaired_callers *rest = callers_of(&repair, stop);
        append_entries(out, last->entries.items + last->entries.count - rest->count, rest->count);
        repair.gap = MAX(repair.gap, rest->gap);
        repair.stack.heeds_all_mappings |= rest->heeds_all_mappings;
    } else {
        last->end = judge_end(&repair);
        last->took_all = stop == stack.count;
        for (size_t i = stop; i < stack.count; i++)
            callers_of(&repair, i)->is_known = false;
    }
    sum_up(&repair, first, stop);
    last->all_mapped = !repair.stack.heeds_all_mappings;
    return (struct raw_stack){out->items, out->count,
                              last->end == STACK_COMPLETE ? repair.gap : last->end,
                              repair.stack.heeds_all_mappings};
}

uint64_t stack_repair_leaf_key(struct stack_repairer *repairer, const struct thread_state *thread,
                               uint64_t address, uint64_t caller)
{
    struct stack_sites *sites = &repairer->sites;
    stack_sites_begin(sites);
    struct stack_entry next = {caller, CPUMODE_USER, true};
    struct placed_site above = *stack_sites_find(sites, thread, next);
    if (placed_site_calls(&above, address))
        return 0;
    struct placed_site leaf =
        *stack_sites_find(sites, thread, (struct stack_entry){address, CPUMODE_USER});
    bool is_frameless = stack_sites_is_frameless(sites, &leaf);
    if (caller && above.called == CALLS_ANYTHING && !is_frameless && !leaf.has_role &&
        !above.has_role && !stack_sites_is_tail_called(sites, &leaf))
        return 0;
    uint64_t place = leaf.function ?: (uintptr_t)stack_sites_get(sites, &leaf)->object;
    return place << 2 | is_frameless << 1 | 1;
}

void stack_repairer_deinit(struct stack_repairer *repairer)
{
    stack_sites_deinit(&repairer->sites);
    frame_inferrer_deinit(&repairer->inferrer);
    vec_deinit(&repairer->entries);
    vec_deinit(&repairer->last.entries);
    vec_deinit(&repairer->last.callers);
}
