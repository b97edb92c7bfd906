#include "symbols/dwarf/callees.h"
#include "symbols/dwarf/debug_info_private.h"
#include "symbols/dwarf/unit_ranges.h"

#include <dwarf.h>

enum { SPARE_RANGES = 1 << 20 };

bool debug_info_add_ranges(struct debug_info *info, Dwarf_Die *die, uint32_t value,
                           range_list *ranges)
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
    for (Dwarf_CU *at = NULL; die_next_unit(info->handle.dwarf, &at, &type, &die);) {
        uint32_t index = info->units.count;
        info->has_split_units |= type == DW_UT_skeleton;
        if ((type == DW_UT_compile || type == DW_UT_skeleton) &&
            (unit_ranges_add(&listed, dwarf_dieoffset(&die) - dwarf_cuoffset(&die),
                             info->first_code, index, &ranges) ||
             debug_info_add_ranges(info, &die, index, &ranges)))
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

static struct debug_info *create(const struct elf_file *file, const struct elf_file *alternate,
                                 const char *recorded_path, enum dwarf_use use)
{
    struct debug_info *info = NEW(struct debug_info, 1);
    if (!elf_handle_open(&info->handle, file, alternate, use) || !info->handle.dwarf)
        return info;
    split_units_init(&info->split_units, file->path, recorded_path);
    info->size = file->inflated_size;
    info->ranges_left = SPARE_RANGES + file->inflated_size;
    info->first_code = first_code_address(info->handle.elf, &file->header);
    find_units(info);
    return info;
}

struct debug_info *debug_info_create(const struct elf_file *file, const struct elf_file *alternate,
                                     const char *recorded_path, bool demangle_names)
{
    struct debug_info *info = create(file, alternate, recorded_path,
                                     file->has_packed_sections ? WITH_DWARF : WITH_UNSPLIT_DWARF);
    if (info->has_split_units && !file->has_packed_sections) {
        debug_info_destroy(info);
        info = create(file, alternate, recorded_path, WITH_DWARF);
    }
    info->demangle_names = demangle_names;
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

const char **debug_info_kept_name(struct debug_info *info, const char *name)
{
    uint32_t id = intern_u64(&info->known_names, (uintptr_t)name);
    if (id == info->kept_names.count)
        vec_push(&info->kept_names, NULL);
    return &info->kept_names.items[id];
}

const char *debug_info_keep(struct debug_info *info, char *made, const char *otherwise)
{
    uint32_t id = string_pool_add(&info->strings, made ?: otherwise);
    free(made);
    return string_pool_get(&info->strings, id);
}

struct unit *debug_info_unit_at(struct debug_info *info, uint64_t address)
{
    uint32_t index = range_map_find(&info->unit_map, address);
    return index == NO_ID ? NULL : &info->units.items[index];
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
    struct function *function = debug_info_function_at(info, return_address - 1);
    return function ? callee_before(&function->die, return_address) : NULL;
}

bool debug_info_describes_calls(struct debug_info *info, uint64_t address)
{
    struct function *function = debug_info_function_at(info, address);
    return function && describes_calls(&function->die);
}

bool debug_info_has_only_direct_tail_calls(struct debug_info *info, uint64_t address)
{
    struct function *function = debug_info_function_at(info, address);
    return function && has_only_direct_tail_calls(&function->die);
}

bool debug_info_defines(struct debug_info *info, const char *name)
{
    if (!info->functions_listed && info->handle.dwarf)
        list_defined_functions(info->handle.dwarf, &info->split_units, &info->defined_functions);
    info->functions_listed = true;
    return string_pool_find(&info->defined_functions, name) != NO_ID;
}
