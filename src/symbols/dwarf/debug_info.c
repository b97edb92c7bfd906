#include "symbols/dwarf/debug_info.h"

#include "base/string_pool.h"
#include "symbols/dwarf/callees.h"
#include "symbols/dwarf/definitions.h"
#include "symbols/dwarf/elf_handle.h"
#include "symbols/dwarf/line_program.h"
#include "symbols/dwarf/split_dwarf.h"
#include "symbols/dwarf/unit_ranges.h"
#include "symbols/names/demangle.h"
#include "symbols/names/range_map.h"

#include <dwarf.h>

enum { DEEPEST_NESTING = 512, SPARE_RANGES = 1 << 20 };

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

static bool add_ranges(struct debug_info *info, Dwarf_Die *die, uint32_t value, range_list *ranges)
{
    size_t before = ranges->count;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t at = 0;
         info->ranges_left && (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;
         info->ranges_left--)
        if (start < end && start >= info->first_code)
            vec_push(ranges, (struct range){start, end, value});
    return ranges->count > before;
}

static uint64_t first_code_address(Elf *elf, const GElf_Ehdr *file_header)
{
    if (file_header->e_type == ET_REL)
        return 0;
    uint64_t first = UINT64_MAX;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR && header.sh_size)
            first = MIN(first, header.sh_addr);
    /* Linkers put 0 or 1 for a dropped function. */
    return first == UINT64_MAX ? 2 : MAX(first, 2);
}

/* clang writes no .debug_aranges, and a module's are not relocated, so those units are asked. */
static void find_units(struct debug_info *info)
{
    enum { PASSED_AT_ONCE = 8 << 20 };
    struct unit_ranges listed = {0};
    if (info->first_code)
        unit_ranges_init(&listed, elf_debug_section(info->handle.elf, "aranges"));
    range_list ranges = {0};
    Dwarf_Die die;
    uint8_t type;
    const char *passed = NULL;
    for (Dwarf_CU *at = NULL;
         !dwarf_get_units(info->handle.dwarf, at, &at, NULL, &type, &die, NULL);) {
        uint32_t index = info->units.count;
        if ((type == DW_UT_compile || type == DW_UT_skeleton) &&
            (unit_ranges_add(&listed, dwarf_dieoffset(&die) - dwarf_cuoffset(&die),
                             info->first_code, index, &ranges) ||
             add_ranges(info, &die, index, &ranges)))
            vec_push(&info->units,
                     (struct unit){.die = die,
                                   .root = die,
                                   .split = type == DW_UT_skeleton ? SKELETON : WHOLE});
        if (!passed || (uintptr_t)die.addr - (uintptr_t)passed >= PASSED_AT_ONCE) {
            elf_handle_pass_over(&info->handle, passed, die.addr);
            passed = die.addr;
        }
    }
    range_map_init(&info->unit_map, &ranges);
    unit_ranges_deinit(&listed);
}

struct debug_info *debug_info_create(const struct elf_file *file, const struct elf_file *alternate,
                                     const char *recorded_path, bool demangle_names)
{
    struct debug_info *info = NEW(struct debug_info, 1);
    info->demangle_names = demangle_names;
    if (!elf_handle_open(&info->handle, file, alternate, true) || !info->handle.dwarf)
        return info;
    split_units_init(&info->split_units, file->path, recorded_path);
    info->size = file->inflated_size;
    info->ranges_left = SPARE_RANGES + file->inflated_size;
    info->first_code = first_code_address(info->handle.elf, &file->header);
    find_units(info);
    return info;
}

void debug_info_destroy(struct debug_info *info)
{
    if (!info)
        return;
    debug_data_destroy(info->data);
    vec_each (unit, &info->units) {
        range_map_deinit(&unit->functions);
        live_lines_deinit(&unit->live_lines);
    }
    vec_each (function, &info->functions)
        range_map_deinit(&function->calls);
    range_map_deinit(&info->unit_map);
    vec_deinit(&info->units);
    vec_deinit(&info->functions);
    vec_deinit(&info->calls);
    intern_deinit(&info->origin_entries);
    vec_deinit(&info->origins);
    definitions_deinit(&info->definitions);
    string_pool_deinit(&info->strings);
    string_pool_deinit(&info->defined_functions);
    intern_deinit(&info->known_names);
    vec_deinit(&info->kept_names);
    elf_handle_deinit(&info->handle);
    split_units_deinit(&info->split_units);
    free(info);
}

/* Where the kept form of one of libdw's strings is noted. */
static const char **kept_name(struct debug_info *info, const char *name)
{
    uint32_t id = intern_u64(&info->known_names, (uintptr_t)name);
    if (id == info->kept_names.count)
        vec_push(&info->kept_names, NULL);
    return &info->kept_names.items[id];
}

static const char *keep(struct debug_info *info, char *made, const char *otherwise)
{
    uint32_t id = string_pool_add(&info->strings, made ?: otherwise);
    free(made);
    return string_pool_get(&info->strings, id);
}

static const char *full_path(struct debug_info *info, struct unit *unit, const char *file)
{
    if (!file)
        return NULL;
    const char **kept = kept_name(info, file);
    if (!*kept) {
        const char *folder = die_string(&unit->die, DW_AT_comp_dir) ?: "";
        size_t length = strlen(folder);
        bool whole =
            *file == '/' || !length || (!strncmp(file, folder, length) && file[length] == '/');
        *kept = keep(info, whole ? NULL : xasprintf("%s/%s", folder, file), file);
    }
    return *kept;
}

static struct unit *unit_at(struct debug_info *info, uint64_t address)
{
    uint32_t index = range_map_find(&info->unit_map, address);
    return index == NO_ID ? NULL : &info->units.items[index];
}

static struct source_line numbered_line(struct debug_info *info, struct unit *unit, Dwarf_Word file,
                                        uint32_t line)
{
    Dwarf_Files *files;
    if (dwarf_getsrcfiles(&unit->die, &files, NULL))
        return (struct source_line){0};
    return (struct source_line){full_path(info, unit, dwarf_filesrc(files, file, NULL, NULL)),
                                line};
}

static void sift_lines(struct debug_info *info, struct unit *unit)
{
    Dwarf_Lines *lines;
    size_t count;
    Dwarf_Addr first;
    unit->line_state = LINES_ALL_LIVE;
    if (dwarf_getsrclines(&unit->die, &lines, &count) ||
        dwarf_lineaddr(dwarf_onesrcline(lines, 0), &first) || first >= info->first_code ||
        count > info->ranges_left)
        return;
    info->ranges_left -= count;
    struct cursor table = elf_debug_section(info->handle.elf, "line");
    cursor_bytes(&table, die_number(&unit->die, DW_AT_stmt_list));
    live_lines_init(&unit->live_lines, table, info->first_code);
    unit->line_state = LINES_SIFTED;
}

struct source_line debug_info_line(struct debug_info *info, uint64_t address)
{
    struct unit *unit = unit_at(info, address);
    if (!unit)
        return (struct source_line){0};
    if (unit->line_state == LINES_UNREAD)
        sift_lines(info, unit);
    if (unit->line_state == LINES_SIFTED) {
        const struct line_row *row = live_lines_find(&unit->live_lines, address);
        return row ? numbered_line(info, unit, row->file, row->line) : (struct source_line){0};
    }
    Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);
    int number;
    if (!line || dwarf_lineno(line, &number))
        return (struct source_line){0};
    return (struct source_line){full_path(info, unit, dwarf_linesrc(line, NULL, NULL)), number};
}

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
            add_ranges(info, &die, info->functions.count, &walk->ranges))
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

static struct function *function_holding(struct debug_info *info, uint64_t address)
{
    struct unit *unit = unit_at(info, address);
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
            add_ranges(info, &die, call, &walk->ranges);
            vec_push(&info->calls, (struct inlined_call){.die = die, .caller = caller});
            index_calls(walk, &die, call, depth + 1);
        } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
                   tag == DW_TAG_catch_block) {
            index_calls(walk, &die, caller, depth + 1);
        }
    }
}

static const char *callee_name(struct debug_info *info, Dwarf_Die *call)
{
    const char *name = die_symbol_name(call);
    if (!name)
        return "??";
    const char **kept = kept_name(info, name);
    if (!*kept)
        *kept = keep(info, info->demangle_names ? demangle(name) : NULL, name);
    return *kept;
}

static struct source_line call_site(struct debug_info *info, struct unit *unit, Dwarf_Die *call)
{
    return numbered_line(info, unit, die_number(call, DW_AT_call_file),
                         die_number(call, DW_AT_call_line));
}

static uint32_t note_copy(struct debug_info *info, struct copy copy)
{
    Dwarf_Die die = origin_of_copy(copy.die);
    uint32_t id = intern_u64(&info->origin_entries, (uintptr_t)die.addr);
    if (id == info->origins.count)
        vec_push(&info->origins, {die, callee_name(info, &copy.die), copy});
    if ((uintptr_t)copy.die.addr < (uintptr_t)info->origins.items[id].copy.die.addr)
        info->origins.items[id].copy = copy;
    return id;
}

/* Or NO_ID. */
static uint32_t innermost_call(struct debug_info *info, struct unit *unit, uint64_t address)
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

size_t debug_info_inlines(struct debug_info *info, uint64_t address, bool with_call_sites,
                          struct inline_frame frames[MAX_INLINE_DEPTH])
{
    struct unit *unit = unit_at(info, address);
    size_t count = 0;
    for (uint32_t index = innermost_call(info, unit, address);
         index != NO_ID && count < MAX_INLINE_DEPTH; index = info->calls.items[index].caller) {
        struct inlined_call *call = &info->calls.items[index];
        if (!call->origin_plus_one)
            call->origin_plus_one = note_copy(info, (struct copy){call->die, index}) + 1;
        if (with_call_sites && !call->site_known) {
            call->site = call_site(info, unit, &call->die);
            call->site_known = true;
        }
        uint32_t origin = call->origin_plus_one - 1;
        frames[count++] =
            (struct inline_frame){info->origins.items[origin].name,
                                  with_call_sites ? call->site : (struct source_line){0}, origin};
    }
    return count;
}

uint32_t debug_info_origin(struct debug_info *info, uint64_t address)
{
    struct function *function = function_holding(info, address);
    return function ? note_copy(info, (struct copy){function->die, NO_ID}) : NO_ID;
}

/* The line that COPY is on at ADDRESS: the instruction's, or that of a call inlined into it. */
static struct source_line line_within(struct debug_info *info, struct copy copy, uint64_t address)
{
    struct unit *unit = unit_at(info, address);
    uint32_t index = innermost_call(info, unit, address);
    if (index == copy.call)
        return debug_info_line(info, address);
    while (index != NO_ID && info->calls.items[index].caller != copy.call)
        index = info->calls.items[index].caller;
    return index == NO_ID ? (struct source_line){0}
                          : call_site(info, unit, &info->calls.items[index].die);
}

/* With only line tables, a function is known by the lines at the ends of its code's pieces. */
static void place_by_lines(struct debug_info *info, struct copy copy, struct definition *out)
{
    enum { MOST_PIECES = 16 };
    const char *file = NULL;
    Dwarf_Addr base, ends[2];
    ptrdiff_t at = 0;
    for (int i = 0;
         i < MOST_PIECES && (at = dwarf_ranges(&copy.die, at, &base, &ends[0], &ends[1])) > 0; i++)
        for (int last = 0; last < 2 && ends[0] < ends[1]; last++) {
            struct source_line place = line_within(info, copy, ends[last] - last);
            if (!place.line || !place.file || (file && place.file != file))
                continue;
            out->line = file ? MIN(out->line, place.line) : place.line;
            out->last_line = MAX(out->last_line, place.line);
            file = place.file;
        }
    out->file = file ? definitions_keep_path(&info->definitions, file) : NULL;
}

struct definition debug_info_definition(struct debug_info *info, uint32_t origin)
{
    struct origin known = info->origins.items[origin];
    struct definition definition = definition_of(&info->definitions, &known.die);
    uint32_t declared_line = definition.line;
    if (!definition.file)
        place_by_lines(info, known.copy, &definition);
    definition.line = declared_line ?: definition.line;
    return definition;
}

const char *debug_info_scoped_name(struct debug_info *info, uint32_t origin)
{
    return scoped_name_of(&info->definitions, &info->origins.items[origin].die);
}

bool debug_info_function(struct debug_info *info, uint64_t address, Dwarf_Die *die,
                         Dwarf_Die *unit_die)
{
    struct unit *unit = unit_at(info, address);
    struct function *function = unit ? function_at(info, unit, address) : NULL;
    if (function) {
        *die = function->die;
        *unit_die = unit->die;
    }
    return function;
}

struct debug_data *debug_info_data(struct debug_info *info, struct dwarf_guard guard)
{
    enum { SPARE_WORK = 1 << 24, WORK_PER_BYTE = 8 };
    if (info->data || !info->handle.dwarf)
        return info->data;
    elf_handle_load_locations(&info->handle);
    info->data = NEW(struct debug_data, 1);
    *info->data = (struct debug_data){guard,
                                      info,
                                      info->handle.dwarf,
                                      &info->split_units,
                                      &info->definitions,
                                      elf_is_swapped(info->handle.elf) != HOST_BIG_ENDIAN,
                                      SPARE_WORK + WORK_PER_BYTE * info->size};
    return info->data;
}

const char *debug_info_callee(struct debug_info *info, uint64_t return_address)
{
    struct function *function = function_holding(info, return_address - 1);
    return function ? callee_before(&function->die, return_address) : NULL;
}

bool debug_info_describes_calls(struct debug_info *info, uint64_t address)
{
    struct function *function = function_holding(info, address);
    return function && describes_calls(&function->die);
}

bool debug_info_has_only_direct_tail_calls(struct debug_info *info, uint64_t address)
{
    struct function *function = function_holding(info, address);
    return function && has_only_direct_tail_calls(&function->die);
}

bool debug_info_defines(struct debug_info *info, const char *name)
{
    if (!info->functions_listed && info->handle.dwarf)
        list_defined_functions(info->handle.dwarf, &info->split_units, &info->defined_functions);
    info->functions_listed = true;
    return string_pool_find(&info->defined_functions, name) != NO_ID;
}
