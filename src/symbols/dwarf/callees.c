#include "symbols/dwarf/callees.h"

#include <dwarf.h>

enum { DEEPEST_NESTING = 512 };

struct search {
    bool (*matches)(struct search *search, Dwarf_Die *die);
    uint64_t return_address;
    const char *reached; /* a damaged link to a sibling can lead back into the children */
    Dwarf_Die callee;
};

static bool is_the_call(struct search *search, Dwarf_Die *die)
{
    bool is_standard = dwarf_tag(die) == DW_TAG_call_site;
    Dwarf_Attribute attribute;
    Dwarf_Addr address;
    return (is_standard || dwarf_tag(die) == DW_TAG_GNU_call_site) &&
           !dwarf_formaddr(
               dwarf_attr(die, is_standard ? DW_AT_call_return_pc : DW_AT_low_pc, &attribute),
               &address) &&
           address == search->return_address &&
           die_follow(die, is_standard ? DW_AT_call_origin : DW_AT_abstract_origin,
                      &search->callee);
}

static bool find_call(struct search *search, Dwarf_Die *parent, int depth)
{
    Dwarf_Die die;
    for (int end = depth > DEEPEST_NESTING || dwarf_child(parent, &die);
         !end && (const char *)die.addr > search->reached; end = dwarf_siblingof(&die, &die)) {
        search->reached = die.addr;
        if (search->matches(search, &die) || find_call(search, &die, depth + 1))
            return true;
    }
    return false;
}

const char *callee_before(Dwarf_Die *function, uint64_t return_address)
{
    struct search search = {is_the_call, return_address, .reached = function->addr};
    return find_call(&search, function, 0) ? die_symbol_name(&search.callee) : NULL;
}

bool describes_calls(Dwarf_Die *function)
{
    static const unsigned marks[] = {DW_AT_call_all_calls, DW_AT_call_all_tail_calls,
                                     DW_AT_GNU_all_call_sites, DW_AT_GNU_all_tail_call_sites};
    for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
        if (dwarf_hasattr(function, marks[i]))
            return true;
    return false;
}

static bool is_indirect_tail_call(struct search *search UNUSED, Dwarf_Die *die)
{
    return (dwarf_hasattr(die, DW_AT_call_tail_call) && !dwarf_hasattr(die, DW_AT_call_origin) &&
            !dwarf_hasattr(die, DW_AT_abstract_origin)) ||
           (dwarf_hasattr(die, DW_AT_GNU_tail_call) && !dwarf_hasattr(die, DW_AT_abstract_origin));
}

/* LLVM calls its list whole though it leaves out a jump through a table of functions. */
bool has_only_direct_tail_calls(Dwarf_Die *function)
{
    Dwarf_Die unit;
    const char *producer =
        dwarf_diecu(function, &unit, NULL, NULL) ? die_string(&unit, DW_AT_producer) : NULL;
    struct search search = {is_indirect_tail_call, .reached = function->addr};
    return describes_calls(function) && producer && !strncmp(producer, "GNU ", 4) &&
           !find_call(&search, function, 0);
}

void list_defined_functions(Dwarf *dwarf, struct split_units *split_units,
                            struct string_pool *names)
{
    enum { LONGEST_NAME = 1024 };
    Dwarf_Die unit, die;
    uint8_t type;
    for (Dwarf_CU *at = NULL; die_next_unit(dwarf, &at, &type, &unit);) {
        Dwarf_Die root = unit;
        if (type == DW_UT_skeleton ? !split_unit_root(split_units, &unit, &root)
                                   : type != DW_UT_compile)
            continue;
        for (int end = dwarf_child(&root, &die); !end; end = dwarf_siblingof(&die, &die)) {
            if (dwarf_tag(&die) != DW_TAG_subprogram || dwarf_hasattr(&die, DW_AT_declaration))
                continue;
            const char *name = die_symbol_name(&die);
            if (name && strnlen(name, LONGEST_NAME) < LONGEST_NAME)
                string_pool_add(names, name);
        }
    }
}
