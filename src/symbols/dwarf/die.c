#include "symbols/dwarf/die.h"

#include <dwarf.h>

enum { MOST_LINKS = 16 };

/* For a unit of an unknown kind libdw gives a zeroed root, which its own functions crash on. */
bool die_next_unit(Dwarf *dwarf, Dwarf_CU **at, uint8_t *type, Dwarf_Die *root)
{
    while (!dwarf_get_units(dwarf, *at, at, NULL, type, root, NULL))
        if (root->cu)
            return true;
    return false;
}

const char *die_string(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

Dwarf_Word die_number(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) ? 0 : number;
}

bool die_follow(Dwarf_Die *die, unsigned name, Dwarf_Die *target)
{
    Dwarf_Attribute link;
    if (!dwarf_attr(die, name, &link))
        return false;
    if (link.form == DW_FORM_ref_sup4 || link.form == DW_FORM_ref_sup8) {
        /* GNU's older form means the same, and is as wide as the unit's offsets. */
        Dwarf_Die unit;
        uint8_t offset_size;
        if (!dwarf_diecu(die, &unit, NULL, &offset_size) ||
            offset_size != (link.form == DW_FORM_ref_sup4 ? 4 : 8))
            return false;
        link.form = DW_FORM_GNU_ref_alt;
    }
    Dwarf_Die found;
    if (!dwarf_formref_die(&link, &found))
        return false;
    *target = found;
    return true;
}

Dwarf_Attribute *die_inherited(Dwarf_Die *die, unsigned name, Dwarf_Attribute *attribute)
{
    Dwarf_Die at = *die;
    for (int i = 0; i < MOST_LINKS; i++) {
        if (dwarf_attr(&at, name, attribute))
            return attribute;
        if (!die_follow(&at, DW_AT_abstract_origin, &at) &&
            !die_follow(&at, DW_AT_specification, &at))
            break;
    }
    return NULL;
}

const char *die_inherited_string(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(die_inherited(die, name, &attribute));
}

const char *die_symbol_name(Dwarf_Die *die)
{
    return die_inherited_string(die, DW_AT_linkage_name)
               ?: die_inherited_string(die, DW_AT_MIPS_linkage_name)
                      ?: die_inherited_string(die, DW_AT_name);
}
