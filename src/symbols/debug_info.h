/* Source lines and inlined calls from DWARF. Three levels of range maps are filled as they are
 * first needed: the units of the file, the functions of a unit, the inlined calls of a function.
 * For one thread at a time; addresses are those of the ELF file. */
#pragma once

#include "symbols/object.h"

/* Without DWARF, the result answers nothing. PATH is the file that holds it. */
struct debug_info *debug_info_create(struct object *object, const char *path, bool demangle_names);
void debug_info_destroy(struct debug_info *info);

struct source_line debug_info_line(struct debug_info *info, uint64_t address);
size_t debug_info_inlines(struct debug_info *info, uint64_t address, bool with_call_sites,
                          struct inline_frame frames[MAX_INLINE_DEPTH]);
