#include "symbols/dwarf/package.h"

#include "base/intern.h"
#include "base/text.h"
#include "symbols/elf/decompress.h"

#include <dwarf.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_COLUMNS = 16, STANDARD_VERSION = 5 };

struct package {
    struct elf_handle handle;
    unsigned version;
    uint32_t column_count, row_count;
    struct intern_table ids;
    VEC(uint32_t) rows; /* by id, from 1 */
    /* A row of section numbers, then the units' rows of offsets, then their rows of sizes. */
    struct cursor table;
    uint64_t bytes_left; /* any number of units can claim the same bytes */
};

static bool read_index(struct package *package)
{
    struct cursor in = elf_debug_section(package->handle.elf, "cu_index");
    struct cursor version = in;
    package->version = cursor_u16(&version) == STANDARD_VERSION ? STANDARD_VERSION : 2;
    cursor_u32(&in);
    package->column_count = cursor_u32(&in);
    package->row_count = cursor_u32(&in);
    uint32_t slot_count = cursor_u32(&in);
    struct cursor ids = in;
    cursor_array(&in, slot_count, sizeof(uint64_t));
    for (; slot_count && !in.failed; slot_count--) {
        uint64_t id = cursor_u64(&ids);
        uint32_t row = cursor_u32(&in);
        if (row && intern_u64(&package->ids, id) == package->rows.count)
            vec_push(&package->rows, row);
    }
    package->table = in;
    return !in.failed && package->column_count <= MOST_COLUMNS;
}

struct package *package_open(const char *path)
{
    struct elf_file *file = elf_file_open(path);
    if (!file)
        return NULL;
    struct package *package = NEW(struct package, 1);
    package->bytes_left = decompression_allowance(file->size);
    bool is_package =
        elf_handle_open(&package->handle, file, NULL, WITH_DWARF) && read_index(package);
    elf_file_destroy(file);
    if (is_package)
        return package;
    package_destroy(package);
    return NULL;
}

void package_destroy(struct package *package)
{
    if (!package)
        return;
    elf_handle_deinit(&package->handle);
    intern_deinit(&package->ids);
    vec_deinit(&package->rows);
    free(package);
}

bool package_has_unit(const struct package *package, uint64_t id)
{
    return intern_find_u64(&package->ids, id) != NO_ID;
}

static uint32_t cell(const struct package *package, uint64_t row, uint32_t column)
{
    struct cursor table = package->table;
    cursor_array(&table, row * package->column_count + column, sizeof(uint32_t));
    return cursor_u32(&table);
}

static bool spend(struct package *package, uint64_t bytes)
{
    package->bytes_left -= MIN(bytes, package->bytes_left);
    return package->bytes_left;
}

/* A unit's part of one section. */
static struct cursor part_of(struct package *package, uint32_t row, uint32_t kind, const char *name)
{
    struct cursor section = elf_debug_section(package->handle.elf, name);
    for (uint32_t column = 0; column < package->column_count; column++) {
        if (cell(package, 0, column) != kind)
            continue;
        uint32_t size = cell(package, (uint64_t)package->row_count + row, column);
        cursor_bytes(&section, cell(package, row, column));
        const void *bytes = cursor_bytes(&section, size);
        if (!section.failed && spend(package, size))
            return cursor_over(bytes, size, section.swapped);
    }
    return cursor_over(NULL, 0, false);
}

/* All units share one section of strings, which is far larger than any of them needs. */
static void gather_strings(struct package *package, struct cursor in, size_t offset_size,
                           struct text *offsets, struct text *strings)
{
    struct cursor all = elf_debug_section(package->handle.elf, "str.dwo");
    bool big_endian = in.swapped != HOST_BIG_ENDIAN;
    size_t header_size = package->version == STANDARD_VERSION ? 2 * offset_size : 0;
    if (cursor_bytes(&in, header_size))
        text_append_bytes(offsets, in.start, header_size);
    while (cursor_left(&in) >= offset_size && package->bytes_left) {
        struct cursor at = all;
        cursor_bytes(&at, offset_size == 8 ? cursor_u64(&in) : cursor_u32(&in));
        size_t length = strnlen((const char *)at.at, cursor_left(&at));
        char *place = text_extend(offsets, offset_size);
        for (size_t i = 0; i < offset_size; i++)
            place[big_endian ? offset_size - 1 - i : i] =
                (char)((uint64_t)strings->length >> 8 * i);
        text_append_bytes(strings, at.at, length);
        text_append_char(strings, '\0');
        spend(package, length);
    }
}

struct dwo_writer {
    Elf *elf;
    struct text names;
};

static Elf_Data *add_section(struct dwo_writer *writer, const char *name, unsigned type,
                             const void *bytes, size_t size)
{
    Elf_Scn *section = elf_newscn(writer->elf);
    Elf_Data *data = elf_newdata(section);
    gelf_update_shdr(section, &(GElf_Shdr){.sh_name = writer->names.length, .sh_type = type});
    text_printf(&writer->names, "%s%s%c", type == SHT_PROGBITS ? ".debug_" : "", name, '\0');
    if (data)
        *data = (Elf_Data){(void *)bytes, ELF_T_BYTE, EV_CURRENT, size, .d_align = 1};
    return data;
}

static bool finish_file(struct dwo_writer *writer, GElf_Ehdr header)
{
    Elf_Data *names = add_section(writer, ".shstrtab", SHT_STRTAB, NULL, 0);
    size_t count;
    if (!names || elf_getshdrnum(writer->elf, &count))
        return false;
    names->d_buf = writer->names.bytes;
    names->d_size = writer->names.length;
    header.e_shstrndx = count - 1;
    header.e_phnum = header.e_phoff = 0;
    return gelf_update_ehdr(writer->elf, &header) && elf_update(writer->elf, ELF_C_WRITE) > 0;
}

static bool write_unit(struct package *package, uint32_t row, size_t offset_size, int fd)
{
    static const struct {
        uint32_t kind;
        const char *name;
    } parts[] = {{DW_SECT_INFO, "info.dwo"},         {DW_SECT_ABBREV, "abbrev.dwo"},
                 {DW_SECT_LINE, "line.dwo"},         {DW_SECT_RNGLISTS, "rnglists.dwo"},
                 {DW_SECT_LOCLISTS, "loclists.dwo"}, {DW_SECT_LOCLISTS, "loc.dwo"}};
    GElf_Ehdr header;
    struct dwo_writer writer = {.elf = elf_begin(fd, ELF_C_WRITE, NULL)};
    struct text offsets = {0}, strings = {0};
    bool written = gelf_getehdr(package->handle.elf, &header) &&
                   gelf_newehdr(writer.elf, header.e_ident[EI_CLASS]);
    if (written) {
        text_append_char(&writer.names, '\0');
        for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
            struct cursor part = part_of(package, row, parts[i].kind, parts[i].name);
            add_section(&writer, parts[i].name, SHT_PROGBITS, part.at, cursor_left(&part));
        }
        gather_strings(package, part_of(package, row, DW_SECT_STR_OFFSETS, "str_offsets.dwo"),
                       offset_size, &offsets, &strings);
        add_section(&writer, "str_offsets.dwo", SHT_PROGBITS, offsets.bytes, offsets.length);
        add_section(&writer, "str.dwo", SHT_PROGBITS, strings.bytes, strings.length);
        written = package->bytes_left && finish_file(&writer, header);
    }
    elf_end(writer.elf);
    text_deinit(&writer.names);
    text_deinit(&offsets);
    text_deinit(&strings);
    return written;
}

int package_extract(struct package *package, uint64_t id, size_t offset_size)
{
    uint32_t index = intern_find_u64(&package->ids, id);
    int fd = index == NO_ID ? -1 : memfd_create("dwo", MFD_CLOEXEC);
    if (fd < 0 || write_unit(package, package->rows.items[index], offset_size, fd))
        return fd;
    close(fd);
    return -1;
}
