#include "symbols/dwarf/unit_files.h"

#include "base/text.h"
#include "symbols/cfi/leb128.h"
#include "symbols/dwarf/elf_handle.h"

#include <dwarf.h>

struct header {
    struct cursor bytes;
    const struct line_sections *sections;
    bool is_wide;
};

static const struct line_sections *sections_of(struct unit_files *files, Dwarf *dwarf)
{
    uint32_t id = intern_u64(&files->dwarfs, (uintptr_t)dwarf);
    if (id == files->sections.count) {
        Elf *elf = dwarf_getelf(dwarf);
        vec_push(&files->sections,
                 {elf_debug_section(elf, "line"), elf_debug_section(elf, "line_str"),
                  elf_debug_section(elf, "str")});
    }
    return &files->sections.items[id];
}

static uint64_t read_offset(struct header *header)
{
    return header->is_wide ? cursor_u64(&header->bytes) : cursor_u32(&header->bytes);
}

static const char *string_at(struct cursor strings, uint64_t offset)
{
    cursor_bytes(&strings, offset);
    return cursor_string(&strings);
}

/* A string or a number. */
static struct file_entry read_field(struct header *header, uint64_t form)
{
    struct cursor *bytes = &header->bytes;
    switch (form) {
    case DW_FORM_string:
        return (struct file_entry){.name = cursor_string(bytes)};
    case DW_FORM_line_strp:
        return (struct file_entry){
            .name = string_at(header->sections->line_strings, read_offset(header))};
    case DW_FORM_strp:
        return (struct file_entry){.name =
                                       string_at(header->sections->strings, read_offset(header))};
    case DW_FORM_udata:
        return (struct file_entry){.folder = cursor_uleb(bytes)};
    case DW_FORM_data1:
        return (struct file_entry){.folder = cursor_u8(bytes)};
    case DW_FORM_data2:
        return (struct file_entry){.folder = cursor_u16(bytes)};
    case DW_FORM_data4:
        return (struct file_entry){.folder = cursor_u32(bytes)};
    case DW_FORM_data8:
        return (struct file_entry){.folder = cursor_u64(bytes)};
    case DW_FORM_data16:
        cursor_bytes(bytes, 16);
        return (struct file_entry){0};
    case DW_FORM_block:
        cursor_bytes(bytes, cursor_uleb(bytes));
        return (struct file_entry){0};
    default:
        cursor_fail(bytes);
        return (struct file_entry){0};
    }
}

/* From version 5 on, a list describes the fields of its entries. */
static void read_described_list(struct header *header, file_entries *list)
{
    struct cursor *bytes = &header->bytes;
    unsigned field_count = cursor_u8(bytes);
    uint64_t contents[UINT8_MAX], forms[UINT8_MAX];
    for (unsigned i = 0; i < field_count; i++) {
        contents[i] = cursor_uleb(bytes);
        forms[i] = cursor_uleb(bytes);
    }
    for (uint64_t left = cursor_uleb(bytes); left && field_count && !bytes->failed; left--) {
        struct file_entry *entry = vec_push(list, {0});
        for (unsigned i = 0; i < field_count; i++) {
            struct file_entry field = read_field(header, forms[i]);
            if (contents[i] == DW_LNCT_path)
                entry->name = field.name;
            else if (contents[i] == DW_LNCT_directory_index)
                entry->folder = field.folder;
        }
    }
}

/* Before that, both lists count from 1 and end with an empty name. */
static void read_plain_lists(struct cursor *bytes, struct file_table *table)
{
    const char *name;
    vec_push(&table->folders, {0});
    while ((name = cursor_string(bytes)) && *name)
        vec_push(&table->folders, {.name = name});
    vec_push(&table->files, {0});
    while ((name = cursor_string(bytes)) && *name) {
        vec_push(&table->files, {name, cursor_uleb(bytes)});
        cursor_uleb(bytes); /* its time */
        cursor_uleb(bytes); /* and size */
    }
}

static void read_header(struct header *header, struct file_table *table)
{
    struct cursor *bytes = &header->bytes;
    header->is_wide = cursor_u32(bytes) == UINT32_MAX;
    cursor_bytes(bytes, header->is_wide ? sizeof(uint64_t) : 0);
    unsigned version = cursor_u16(bytes);
    cursor_bytes(bytes, version >= 5 ? 2 : 0); /* the sizes of addresses */
    read_offset(header);
    cursor_bytes(bytes, version >= 4 ? 5 : 4); /* the line program's constants */
    cursor_bytes(bytes, cursor_u8(bytes) - 1U);
    if (version >= 5) {
        read_described_list(header, &table->folders);
        read_described_list(header, &table->files);
    } else {
        read_plain_lists(bytes, table);
    }
}

static const struct file_table *table_of(struct unit_files *files, Dwarf_Die *root)
{
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    if (dwarf_formudata(dwarf_attr(root, DW_AT_stmt_list, &attribute), &offset))
        return NULL;
    const struct line_sections *sections = sections_of(files, dwarf_cu_getdwarf(root->cu));
    struct header header = {.bytes = sections->lines, .sections = sections};
    const void *start = cursor_bytes(&header.bytes, offset) ? header.bytes.at : NULL;
    uint32_t id = intern_u64(&files->headers, (uintptr_t)start);
    if (id == files->tables.count) {
        struct file_table *table = vec_push(&files->tables, {0});
        /* Only damaged headers overlap, and then each could be as long as the section. */
        size_t most = 0;
        vec_each (known, &files->sections)
            most += cursor_left(&known->lines);
        if (start && files->bytes_read < most) {
            read_header(&header, table);
            files->bytes_read += cursor_position(&header.bytes) - offset;
        }
    }
    return &files->tables.items[id];
}

static void append_steps(struct text *path, const char *steps)
{
    if (*steps == '/')
        text_clear(path);
    for (const char *end; *steps; steps = end + (*end == '/')) {
        end = strchrnul(steps, '/');
        size_t length = (size_t)(end - steps);
        const char *last = path->length ? memrchr(path->bytes, '/', path->length) : NULL;
        if (length == 2 && !strncmp(steps, "..", 2)) {
            path->length = last ? (size_t)(last - path->bytes) : 0;
        } else if (length > (*steps == '.')) {
            text_append_char(path, '/');
            text_append_bytes(path, steps, length);
        }
    }
}

char *tidy_path(const char *folder, const char *name)
{
    struct text path = {0};
    append_steps(&path, folder ?: "");
    append_steps(&path, name);
    return text_take(&path);
}

char *unit_file_path(struct unit_files *files, Dwarf_CU *unit, uint64_t number)
{
    Dwarf_Die root, other_half;
    uint8_t type;
    if (dwarf_cu_info(unit, NULL, &type, &root, NULL, NULL, NULL, NULL))
        return NULL;
    /* A split unit counts by its skeleton's table. */
    if (type == DW_UT_split_compile &&
        !dwarf_cu_info(unit, NULL, NULL, NULL, &other_half, NULL, NULL, NULL) && other_half.addr)
        root = other_half;
    const struct file_table *table = table_of(files, &root);
    if (!table || number >= table->files.count || !table->files.items[number].name)
        return NULL;
    struct file_entry file = table->files.items[number];
    const char *folder =
        file.folder < table->folders.count ? table->folders.items[file.folder].name : NULL;
    const char *built_in = die_string(&root, DW_AT_comp_dir);
    char *whole_folder = tidy_path(built_in, folder && file.folder ? folder : "");
    char *path = tidy_path(built_in || file.folder ? whole_folder : folder, file.name);
    free(whole_folder);
    return path;
}

void unit_files_deinit(struct unit_files *files)
{
    vec_each (table, &files->tables) {
        vec_deinit(&table->folders);
        vec_deinit(&table->files);
    }
    vec_deinit(&files->tables);
    vec_deinit(&files->sections);
    intern_deinit(&files->dwarfs);
    intern_deinit(&files->headers);
}
