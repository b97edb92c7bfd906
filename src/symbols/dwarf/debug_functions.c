/* The function at an address, and the calls that are inlined there. */
#include "symbols/dwarf/debug_info_private.h"

#include <dwarf.h>

enum { DEEPEST_NESTING = 512 };

static bool find_root(struct debug_info *info, struct unit *unit)
{
    if (unit->split == SKELETON)
        unit->split = split_unit_root(&info->split_units, &unit->die, &unit->root) ? JOINED : LOST;
    return unit->split != LOST;
}

/* One pass over a tree of entries. */
struct walk {
    struct debug_info *info;
    range_list ranges;
    const char *reached;
};

/* A damaged link to a sibling can lead back into the children, doubling the work at each level. */
static bool walk_to(struct walk *walk, const Dwarf_Die *die)
{
    if (walk->reached && (const char *)die->addr <= walk->reached)
        return false;
    walk->reached = die->addr;
    return true;
}

static void index_functions(struct walk *walk, Dwarf_Die *parent, bool everywhere, int depth)
{
    struct debug_info *info = walk->info;
    Dwarf_Die die;
    if (depth > DEEPEST_NESTING)
        return;
    for (int end = dwarf_child(parent, &die); !end && walk_to(walk, &die);
         end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram &&
            debug_info_add_ranges(info, &die, info->functions.count, &walk->ranges))
            vec_push(&info->functions, (struct function){.die = die});
        if (everywhere || tag == DW_TAG_namespace || tag == DW_TAG_module)
            index_functions(walk, &die, everywhere, depth + 1);
    }
}

static struct function *function_at(struct debug_info *info, struct unit *unit, uint64_t address)
{
    uint32_t index;
    while ((index = range_map_find(&unit->functions, address)) == NO_ID &&
           unit->progress != READ_WHOLE) {
        struct walk walk = {.info = info};
        unit->progress++;
        if (find_root(info, unit))
            index_functions(&walk, &unit->root, unit->progress == READ_WHOLE, 0);
        range_map_deinit(&unit->functions);
        range_map_init(&unit->functions, &walk.ranges);
    }
    return index == NO_ID ? NULL : &info->functions.items[index];
}

struct function *debug_info_function_at(struct debug_info *info, uint64_t address)
{
    struct unit *unit = debug_info_unit_at(info, address);
    return unit ? function_at(info, unit, address) : NULL;
}

/* Calls are numbered in pre-order, so that in the map an inner call covers its caller. */
static void index_calls(struct walk *walk, Dwarf_Die *parent, uint32_t caller, int depth)
{
    struct debug_info *info = walk->info;
    Dwarf_Die die;
    if (depth > DEEPEST_NESTING)
        return;
    for (int end = dwarf_child(parent, &die); !end && walk_to(walk, &die);
         end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine) {
            uint32_t call = info->calls.count;
            debug_info_add_ranges(info, &die, call, &walk->ranges);
            vec_push(&info->calls, (struct inlined_call){.die = die, .caller = caller});
            index_calls(walk, &die, call, depth + 1);
        } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
                   tag == DW_TAG_catch_block) {
            index_calls(walk, &die, caller, depth + 1);
        }
    }
}

uint32_t unit_innermost_call(struct debug_info *info, struct unit *unit, uint64_t address)
{
    struct function *function = unit ? function_at(info, unit, address) : NULL;
    if (!function)
        return NO_ID;
    if (!function->indexed) {
        struct walk walk = {.info = info};
        index_calls(&walk, &function->die, NO_ID, 0);
        range_map_init(&function->calls, &walk.ranges);
        function->indexed = true;
    }
    return range_map_find(&function->calls, address);
}

bool debug_info_function(struct debug_info *info, uint64_t address, Dwarf_Die *die,
                         Dwarf_Die *unit_die)
{
    struct unit *unit = debug_info_unit_at(info, address);
    struct function *function = unit ? function_at(info, unit, address) : NULL;
    if (function) {
        *die = function->die;
        *unit_die = unit->die;
    }
    return function;
}
