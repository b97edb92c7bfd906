/* The source line of an address. */
#include "symbols/dwarf/debug_info_private.h"

#include <dwarf.h>

static const char *full_path(struct debug_info *info, struct unit *unit, const char *file)
{
    if (!file)
        return NULL;
    const char **kept = debug_info_kept_name(info, file);
    if (!*kept) {
        const char *folder = die_string(&unit->die, DW_AT_comp_dir) ?: "";
        size_t length = strlen(folder);
        bool whole =
            *file == '/' || !length || (!strncmp(file, folder, length) && file[length] == '/');
        *kept = debug_info_keep(info, whole ? NULL : xasprintf("%s/%s", folder, file), file);
    }
    return *kept;
}

struct source_line unit_numbered_line(struct debug_info *info, struct unit *unit, Dwarf_Word file,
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
    struct unit *unit = debug_info_unit_at(info, address);
    if (!unit)
        return (struct source_line){0};
    if (unit->line_state == LINES_UNREAD)
        sift_lines(info, unit);
    if (unit->line_state == LINES_SIFTED) {
        const struct line_row *row = live_lines_find(&unit->live_lines, address);
        return row ? unit_numbered_line(info, unit, row->file, row->line) : (struct source_line){0};
    }
    Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);
    int number;
    if (!line || dwarf_lineno(line, &number))
        return (struct source_line){0};
    return (struct source_line){full_path(info, unit, dwarf_linesrc(line, NULL, NULL)), number};
}
