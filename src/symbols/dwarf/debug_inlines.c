/* Inlined frames, and the definitions that they and real functions are copies of. */
#include "symbols/dwarf/debug_info_private.h"
#include "symbols/names/demangle.h"

#include <dwarf.h>

static const char *callee_name(struct debug_info *info, Dwarf_Die *call)
{
    const char *name = die_symbol_name(call);
    if (!name)
        return "??";
    const char **kept = debug_info_kept_name(info, name);
    if (!*kept)
        *kept = debug_info_keep(info, info->demangle_names ? demangle(name) : NULL, name);
    return *kept;
}

static struct source_line call_site(struct debug_info *info, struct unit *unit, Dwarf_Die *call)
{
    return unit_numbered_line(info, unit, die_number(call, DW_AT_call_file),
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

size_t debug_info_inlines(struct debug_info *info, uint64_t address, bool with_call_sites,
                          struct inline_frame frames[MAX_INLINE_DEPTH])
{
    struct unit *unit = debug_info_unit_at(info, address);
    size_t count = 0;
    for (uint32_t index = unit_innermost_call(info, unit, address);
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
    struct function *function = debug_info_function_at(info, address);
    return function ? note_copy(info, (struct copy){function->die, NO_ID}) : NO_ID;
}

/* The line that COPY is on at ADDRESS: the instruction's, or that of a call inlined into it. */
static struct source_line line_within(struct debug_info *info, struct copy copy, uint64_t address)
{
    struct unit *unit = debug_info_unit_at(info, address);
    uint32_t index = unit_innermost_call(info, unit, address);
    if (index == copy.call)
        return debug_info_line(info, address);
    while (index != NO_ID && info->calls.items[index].caller != copy.call)
        index = info->calls.items[index].caller;
    return index == NO_ID ? (struct source_line){0}
                          : call_site(info, unit, &info->calls.items[index].die);
}

/* LLVM gives a function's first instruction its opening line, even if that was inlined there. */
static bool opens_host(struct debug_info *info, struct copy copy, uint64_t address)
{
    struct function *host = copy.call == NO_ID ? NULL : debug_info_function_at(info, address);
    Dwarf_Addr start;
    return host && !dwarf_lowpc(&host->die, &start) && start == address;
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
            if (!last && opens_host(info, copy, ends[0]))
                continue;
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
