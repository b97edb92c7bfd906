/* Reading the attributes of DWARF entries. libdw seeks the target of a DW_FORM_ref_sup in the wrong
 * file, so references are followed with these, and never with its own functions. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

/* Steps from *AT, at first NULL, to the next unit that has a root. TYPE may be NULL. */
bool die_next_unit(Dwarf *dwarf, Dwarf_CU **at, uint8_t *type, Dwarf_Die *root);

/* An attribute of the entry itself: NULL or 0 if it has none. */
const char *die_string(Dwarf_Die *die, unsigned name);
Dwarf_Word die_number(Dwarf_Die *die, unsigned name);
/* The entry that the attribute NAME refers to. TARGET may be DIE. */
bool die_follow(Dwarf_Die *die, unsigned name, Dwarf_Die *target);

/* An attribute of the entry, or of one that it is a copy or the definition of; or NULL. */
Dwarf_Attribute *die_inherited(Dwarf_Die *die, unsigned name, Dwarf_Attribute *attribute);
const char *die_inherited_string(Dwarf_Die *die, unsigned name);
/* What a function's symbol is called: its linkage name, or else its name; or NULL. */
const char *die_symbol_name(Dwarf_Die *die);
