/* The state of a debug_info, for the files that fill it: debug_info.c the units, debug_lines.c
 * their lines, debug_functions.c their functions and calls, and debug_inlines.c what those are
 * copies of. */
#pragma once

#include "base/string_pool.h"
#include "symbols/dwarf/debug_info.h"
#include "symbols/dwarf/definitions.h"
#include "symbols/dwarf/elf_handle.h"
#include "symbols/dwarf/line_program.h"
#include "symbols/dwarf/split_dwarf.h"
#include "symbols/names/range_map.h"

struct inlined_call {
    Dwarf_Die die;
    uint32_t caller; /* NO_ID if that is the real function */
    uint32_t origin_plus_one;
    struct source_line site;
    bool site_known;
};

/* One copy of a function's code. */
struct copy {
    Dwarf_Die die;
    uint32_t call; /* NO_ID if it is not inlined */
};

struct origin {
    Dwarf_Die die;
    const char *name;
    struct copy copy; /* of those met, the first in the file */
};

struct function {
    Dwarf_Die die;
    bool indexed;
    struct range_map calls;
};

struct unit {
    Dwarf_Die die; /* with split DWARF, the skeleton */
    enum { WHOLE, SKELETON, JOINED, LOST } split;
    Dwarf_Die root; /* the entry under which its functions lie, which may be in another file */
    enum { LINES_UNREAD, LINES_ALL_LIVE, LINES_SIFTED } line_state;
    struct live_lines live_lines;
    /* Nested functions are rare, so function bodies are searched only after a miss. */
    enum { UNREAD, READ_OUTSIDE_FUNCTIONS, READ_WHOLE } progress;
    struct range_map functions;
};

struct debug_info {
    struct elf_handle handle;
    struct split_units split_units;
    bool has_split_units;
    uint64_t ranges_left; /* any number of entries can share one long list */
    bool demangle_names;
    uint64_t first_code; /* what starts below this is code that the linker dropped */
    struct range_map unit_map;
    VEC(struct unit) units;
    VEC(struct function) functions;
    VEC(struct inlined_call) calls;
    struct intern_table origin_entries; /* by address */
    VEC(struct origin) origins;
    struct definitions definitions;
    struct string_pool strings, defined_functions;
    bool functions_listed;
    struct intern_table known_names; /* libdw's strings, by address */
    VEC(const char *) kept_names;
    uint64_t size;
    struct debug_data *data;
};

/* Gives VALUE to the ranges of DIE's code. False if the linker kept none. */
bool debug_info_add_ranges(struct debug_info *info, Dwarf_Die *die, uint32_t value,
                           range_list *ranges);
/* Where the kept form of one of libdw's strings is noted. */
const char **debug_info_kept_name(struct debug_info *info, const char *name);
/* A lasting copy of MADE, which it frees; or of OTHERWISE if that is NULL. */
const char *debug_info_keep(struct debug_info *info, char *made, const char *otherwise);

/* Each gives NULL if there is none. */
struct unit *debug_info_unit_at(struct debug_info *info, uint64_t address);
struct function *debug_info_function_at(struct debug_info *info, uint64_t address);

/* FILE is an index into UNIT's table of files. */
struct source_line unit_numbered_line(struct debug_info *info, struct unit *unit, Dwarf_Word file,
                                      uint32_t line);
/* An index into `calls`, or NO_ID. UNIT may be NULL. */
uint32_t unit_innermost_call(struct debug_info *info, struct unit *unit, uint64_t address);
