/* Source lines and inlined calls from DWARF. Three levels of range maps are filled as they are
 * first needed: the units of the file, the functions of a unit, the inlined calls of a function.
 * For one thread at a time; addresses are those of the ELF file. */
#pragma once

#include "symbols/dwarf/debug_data.h"
#include "symbols/elf/elf_file.h"
#include "symbols/names/symbol.h"

/* Without DWARF, the result answers nothing. FILE is the one that holds it, ALTERNATE its dwz file
 * or NULL, and RECORDED_PATH where the binary lay, beside which a .dwp file may be. */
struct debug_info *debug_info_create(const struct elf_file *file, const struct elf_file *alternate,
                                     const char *recorded_path, bool demangle_names);
void debug_info_destroy(struct debug_info *info);

struct source_line debug_info_line(struct debug_info *info, uint64_t address);
size_t debug_info_inlines(struct debug_info *info, uint64_t address, bool with_call_sites,
                          struct inline_frame frames[MAX_INLINE_DEPTH]);
/* As inline_frame.origin, for the real function at ADDRESS; or NO_ID. */
uint32_t debug_info_origin(struct debug_info *info, uint64_t address);
struct definition debug_info_definition(struct debug_info *info, uint32_t origin);
const char *debug_info_scoped_name(struct debug_info *info, uint32_t origin);

/* The real function at ADDRESS, and the unit that has its lines. */
bool debug_info_function(struct debug_info *info, uint64_t address, Dwarf_Die *function,
                         Dwarf_Die *unit);
/* Made at the first call, or NULL without DWARF. It ends with INFO. */
struct debug_data *debug_info_data(struct debug_info *info, struct dwarf_guard guard);

/* See callees.h. */
const char *debug_info_callee(struct debug_info *info, uint64_t return_address);
bool debug_info_describes_calls(struct debug_info *info, uint64_t address);
bool debug_info_has_only_direct_tail_calls(struct debug_info *info, uint64_t address);
bool debug_info_defines(struct debug_info *info, const char *name);
