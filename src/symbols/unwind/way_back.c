#include "symbols/unwind/way_back.h"

#include "symbols/unwind/entrances.h"
#include "symbols/unwind/unwind_tables.h"

enum { MAX_VISITS = 32 };

struct search {
    /* Innermost first. */
    struct entrance path[MAX_HIDDEN_CALLERS], first_way[MAX_HIDDEN_CALLERS];
    unsigned ways, visits;
    size_t shared;   /* how many steps all ways have in common */
    size_t shortest; /* of those that are known to their end */
};

/* The path leads to a function that may have been called, or can be followed no further. */
static void note_way(struct search *search, size_t length, bool is_whole)
{
    if (!search->ways++) {
        memcpy(search->first_way, search->path, length * sizeof *search->path);
        search->shared = length;
    }
    size_t same = 0;
    while (same < MIN(length, search->shared) &&
           same_code_function(&search->path[same].from, &search->first_way[same].from)) {
        search->first_way[same].has_other_sites |=
            search->path[same].has_other_sites ||
            search->path[same].site != search->first_way[same].site;
        same++;
    }
    search->shared = same;
    if (is_whole)
        search->shortest = MIN(search->shortest, length);
}

/* It adjusts `this` for the method that it jumps to, and is no caller in the source. */
static bool is_thunk(const struct code_function *function)
{
    return function->symbol && !strncmp(function->symbol->raw_name, "_ZT", 3);
}

/* A caller without a frame has left no return address either. */
static bool keeps_no_frame(const struct entrance *call)
{
    return unwind_tables_frame_state(unwind_tables_of(call->from.object), call->site, true) !=
           FRAME_MADE;
}

static void walk_back(struct search *search, const struct code_function *function, bool may_call,
                      size_t depth)
{
    struct entrances found;
    if (search->ways > 1 && !search->shared)
        return;
    if (++search->visits > MAX_VISITS || depth == MAX_HIDDEN_CALLERS ||
        (may_call && may_be_pointed_at(function)) || !entrances_of(function, may_call, &found))
        return note_way(search, depth, false);
    if (found.by_pointer)
        note_way(search, depth, true);
    for (const struct entrance *in = found.items; in < found.items + found.count; in++) {
        if (found.by_pointer && is_thunk(&in->from))
            continue;
        search->path[depth] = *in;
        walk_back(search, &in->from, may_call && (!in->is_call || keeps_no_frame(in)), depth + 1);
    }
}

struct hidden_callers find_way_back(const struct code_function *below, bool skips_call)
{
    struct search search = {.shortest = SIZE_MAX};
    walk_back(&search, below, skips_call, 0);
    struct hidden_callers found = {.count = search.shared};
    for (size_t i = 0; i < search.shared; i++) {
        const struct entrance *in = &search.first_way[search.shared - 1 - i];
        found.callers[i] = hidden_caller_at(&in->from, in->has_other_sites ? 0 : in->site);
    }
    if (search.shortest == search.shared)
        found.gap = search.ways > 1 ? GAP_POSSIBLE : GAP_NONE;
    else if (skips_call || (search.ways && search.visits > 1))
        found.gap = GAP_CERTAIN;
    return found;
}

bool is_tail_called(const struct code_function *function)
{
    struct entrances found;
    return entrances_of(function, false, &found) && found.count;
}
