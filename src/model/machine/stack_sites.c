#include "model/machine/stack_sites.h"

#include "base/cache_lines.h"
#include "symbols/unwind/call_graph.h"
#include "symbols/unwind/unwind_tables.h"
#include "symbols/unwind/way_back.h"

/* With those that one more stack adds, their numbers fit 18 bits. */
enum { MAX_SITES = (1 << 18) - (1 << 15), PROTECTION_EXECUTE = 4 };

/* The first sites stand for places that tell nothing. */
enum { SITE_UNMAPPED, SITE_GENERATED, SITE_DATA, FIXED_SITES };

void stack_sites_begin(struct stack_sites *sites)
{
    if (sites->placed && sites->sites.count < MAX_SITES)
        return;
    stack_sites_deinit(sites);
    sites->placed = cache_lines_allocate(sizeof *sites->placed << PLACED_SITE_BITS, &sites->block);
    for (int i = 0; i < FIXED_SITES; i++)
        vec_push(&sites->sites, {.call.kind = i == SITE_DATA ? CALL_ABSENT : CALL_UNREADABLE});
}

void stack_sites_deinit(struct stack_sites *sites)
{
    free(sites->block);
    intern_deinit(&sites->keys);
    vec_deinit(&sites->sites);
    *sites = (struct stack_sites){0};
}

static uint16_t pack_size(uint64_t size)
{
    unsigned shift = 0;
    while (shift < 7 && size >> shift > 0x3f)
        shift++;
    return shift << 6 | MIN(size >> shift, 0x3f);
}

static uint32_t site_in_file(struct stack_sites *sites, struct location at, bool is_return)
{
    uint64_t key[] = {(uintptr_t)at.object + is_return, at.offset};
    uint32_t id = FIXED_SITES + intern(&sites->keys, key, sizeof key);
    if (id == sites->sites.count) {
        struct stack_site site = {code_function_at(at.object, at.offset - is_return), at.object,
                                  at.offset, .is_return = is_return};
        site.role = stack_role_of(site.function.symbol);
        if (!site.function.object || !has_entrances(at.object))
            site.tail_called = 1 + false;
        if (is_return)
            site.call = site.function.object ? call_site_in(&site.function, at.offset)
                                             : call_site_before(at.object, at.offset);
        if (site.call.kind == CALL_INDIRECT && site.function.object && !site.function.symbol &&
            calls_main(&site.function))
            site.role = ROLE_STARTUP;
        if (site.call.kind == CALL_DIRECT) {
            struct code_function called = code_function_at(at.object, site.call.target);
            if (stack_role_of(called.symbol) == ROLE_NONE)
                site.called_size = pack_size(called.end - called.start);
        }
        vec_push(&sites->sites, site);
    }
    return id;
}

const struct placed_site *stack_sites_place(struct stack_sites *sites,
                                            const struct thread_state *thread,
                                            struct stack_entry entry)
{
    struct location at = thread_locate(thread, CPUMODE_USER, entry.address, entry.is_return, 0);
    struct placed_site placed = {entry.address, 0, CALLS_DOUBTFULLY, thread->user_stamp.lineage,
                                 .is_return = entry.is_return};
    if (!at.object) {
        sites->unmapped = placed;
        return &sites->unmapped;
    }
    /* A JIT may make its code executable later, and perf is not always told. */
    if (at.mapping->absolute)
        placed.site = SITE_GENERATED;
    else if (at.mapping->protection && !(at.mapping->protection & PROTECTION_EXECUTE))
        placed.site = SITE_DATA;
    else
        placed.site = site_in_file(sites, at, entry.is_return);
    const struct stack_site *site = &sites->sites.items[placed.site];
    uint64_t base = entry.address - at.offset;
    placed.function = site->function.object ? base + site->function.start : 0;
    placed.may_be_frameless = site->object != NULL;
    placed.may_be_tail_called = site->function.object && site->tail_called != 1 + false;
    placed.called_size = site->called_size;
    placed.has_role = site->role != ROLE_NONE;
    if (site->call.kind == CALL_DIRECT)
        placed.called = base + site->call.target;
    else if (site->call.kind == CALL_UNREADABLE || site->call.kind == CALL_INDIRECT)
        placed.called = CALLS_ANYTHING;
    struct placed_site *slot = placed_site_slot(sites, entry.address);
    *slot = placed;
    return slot;
}

bool stack_sites_is_frameless(struct stack_sites *sites, const struct placed_site *placed)
{
    if (!placed->may_be_frameless || placed->is_frameless)
        return placed->is_frameless;
    struct stack_site *site = stack_sites_get(sites, placed);
    if (!site->state)
        site->state = 1 + unwind_tables_frame_state(unwind_tables_of(site->object), site->offset,
                                                    site->is_return);
    bool is_frameless = site->state == 1 + FRAME_NOT_MADE;
    struct placed_site *kept = placed_site_slot(sites, placed->address);
    if (kept->site == placed->site)
        kept->may_be_frameless = kept->is_frameless = is_frameless;
    return is_frameless;
}

bool stack_sites_is_tail_called(struct stack_sites *sites, const struct placed_site *placed)
{
    if (!placed->may_be_tail_called)
        return false;
    if (!stack_sites_get(sites, placed)->tail_called) {
        struct code_function function = stack_sites_get(sites, placed)->function;
        uint32_t first = site_in_file(
            sites, (struct location){.offset = function.start, .object = function.object}, false);
        struct stack_site *start = &sites->sites.items[first];
        start->tail_called = start->tail_called ?: 1 + is_tail_called(&function);
        stack_sites_get(sites, placed)->tail_called = start->tail_called;
    }
    bool is_target = stack_sites_get(sites, placed)->tail_called - 1;
    struct placed_site *kept = placed_site_slot(sites, placed->address);
    if (kept->site == placed->site)
        kept->may_be_tail_called = is_target;
    return is_target;
}
