#include "symbols/dwarf/elf_handle.h"

#include "symbols/elf/elf_symbols.h"
#include "symbols/elf/snapshot.h"

#include <elfutils/libdwelf.h>
#include <libdeflate.h>
#include <unistd.h>
#include <zstd.h>

enum { COMPRESSED_WITH_ZSTD = 2 };

struct packed_section {
    const uint8_t *packed;
    size_t packed_size, size;
    unsigned method;
    uint8_t *plain;
};

struct elf_handle_storage {
    struct elf_file *file;
    VEC(void *) sections;                 /* those that we decompressed or relocated */
    VEC(struct packed_section) locations; /* libdw has their room, which is yet to be filled */
    struct elf_handle alternate;
};

/* Sections that libdw would inflate for nothing. The link to a dwz file is hidden as well, since
 * libdw would follow it to any kind of file, unverified. */
static bool is_unwanted(const char *name)
{
    static const char *const names[] = {
        ".debug_macro",        ".debug_macinfo",      ".debug_pubnames", ".debug_pubtypes",
        ".debug_gnu_pubnames", ".debug_gnu_pubtypes", ".debug_names",    ".gnu_debugaltlink"};
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        if (!strcmp(name, names[i]))
            return true;
    return false;
}

static void replace_contents(Elf_Scn *section, GElf_Shdr *header, void *bytes, size_t size)
{
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data)
        return;
    if (header->sh_flags & SHF_COMPRESSED) {
        header->sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
        gelf_update_shdr(section, header);
    }
    data->d_type = ELF_T_BYTE;
    data->d_size = size;
    if (bytes)
        data->d_buf = bytes;
}

/* libdw before 0.189 cannot read zstd, and its zlib takes three times as long. */
static bool unpack(const struct packed_section *section)
{
    if (section->method == COMPRESSED_WITH_ZSTD)
        return ZSTD_decompress(section->plain, section->size, section->packed,
                               section->packed_size) == section->size;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater)
        out_of_memory();
    bool whole =
        section->method == ELFCOMPRESS_ZLIB &&
        libdeflate_zlib_decompress(inflater, section->packed, section->packed_size, section->plain,
                                   section->size, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return whole;
}

/* The size was checked when the file was opened. Location lists are large, and are put off since
 * only variables need them. */
static void inflate_section(struct elf_handle_storage *storage, Elf_Scn *section, GElf_Shdr *header)
{
    const struct elf_file *file = storage->file;
    const char *name = elf_section_name(file->elf, header);
    const uint8_t *bytes = elf_file_contents(file, header);
    GElf_Chdr compression;
    if (!bytes || !gelf_getchdr(section, &compression))
        return;
    size_t skipped = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
    bool is_put_off = (!strcmp(name, ".debug_loc") || !strcmp(name, ".debug_loclists")) &&
                      file->header.e_type != ET_REL;
    size_t size = compression.ch_size;
    struct packed_section packed = {bytes + skipped, header->sh_size - skipped, size,
                                    compression.ch_type,
                                    is_put_off ? xcalloc(size + 1, 1) : xmalloc(size + 1)};
    vec_push(&storage->sections, packed.plain);
    if (is_put_off)
        vec_push(&storage->locations, packed);
    replace_contents(section, header, packed.plain,
                     is_put_off || unpack(&packed) ? packed.size : 0);
}

void elf_handle_load_locations(struct elf_handle *handle)
{
    vec_each (section, &handle->storage->locations)
        if (!unpack(section))
            memset(section->plain, 0, section->size);
    vec_deinit(&handle->storage->locations);
}

static void prepare_sections(struct elf_handle_storage *storage)
{
    Elf *elf = storage->file->elf;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
            continue;
        if (is_unwanted(elf_section_name(elf, &header)))
            replace_contents(section, &header, NULL, 0);
        else if (header.sh_flags & SHF_COMPRESSED)
            inflate_section(storage, section, &header);
    }
}

/* The width of an absolute relocation, or 0 for any other. */
static size_t relocation_width(unsigned machine, unsigned type)
{
    static const struct {
        unsigned machine, narrow, wide;
    } types[] = {
        {EM_X86_64, R_X86_64_32, R_X86_64_64},
        {EM_AARCH64, R_AARCH64_ABS32, R_AARCH64_ABS64},
        {EM_S390, R_390_32, R_390_64},
        {EM_PPC64, R_PPC64_ADDR32, R_PPC64_ADDR64},
    };
    for (size_t i = 0; i < ARRAY_SIZE(types); i++)
        if (types[i].machine == machine)
            return type == types[i].narrow ? 4 : type == types[i].wide ? 8 : 0;
    return 0;
}

static void relocate_section(const struct elf_file *file, Elf_Data *relocations, Elf_Data *target,
                             const struct elf_symtab *symtab)
{
    size_t section_count;
    uint64_t *placed = elf_place_sections(file->elf, &section_count);
    bool big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        GElf_Sym symbol;
        elf_symtab_get(symtab, GELF_R_SYM(relocation.r_info), &symbol);
        size_t width = relocation_width(file->header.e_machine, GELF_R_TYPE(relocation.r_info));
        if (symbol.st_shndx >= section_count || target->d_size < width ||
            relocation.r_offset > target->d_size - width)
            continue;
        uint64_t value = placed[symbol.st_shndx] + symbol.st_value + relocation.r_addend;
        uint8_t *place = (uint8_t *)target->d_buf + relocation.r_offset;
        for (size_t byte = 0; byte < width; byte++)
            place[big_endian ? width - 1 - byte : byte] = value >> 8 * byte;
    }
    free(placed);
}

/* A module's DWARF is not linked: its addresses and its offsets into other sections are blank. */
static void relocate_dwarf(struct elf_handle_storage *storage)
{
    const struct elf_file *file = storage->file;
    static const char *const names[] = {
        ".rela.debug_info",     ".rela.debug_line", ".rela.debug_ranges",
        ".rela.debug_rnglists", ".rela.debug_addr", ".rela.debug_str_offsets",
        ".rela.debug_frame",    ".rela.debug_loc",  ".rela.debug_loclists"};
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        GElf_Shdr header;
        struct elf_symtab symtab;
        Elf_Scn *relocations = elf_section_named(file->elf, names[i], &header);
        Elf_Scn *target = relocations ? elf_getscn(file->elf, header.sh_info) : NULL;
        if (!target || !elf_symtab_init(&symtab, file, header.sh_link) ||
            !gelf_getshdr(target, &header))
            continue;
        Elf_Data *contents = elf_getdata(target, NULL);
        if (!contents || !contents->d_buf)
            continue;
        /* In place, a section that lies over the headers would change what has been checked. */
        void *copy = memcpy(xmalloc(contents->d_size + 1), contents->d_buf, contents->d_size);
        contents->d_buf = *vec_push(&storage->sections, copy);
        relocate_section(file, elf_getdata(relocations, NULL), contents, &symtab);
        /* libdw would take it for a compressed section, whose size nobody has checked. */
        if (contents->d_size >= strlen("ZLIB") && !memcmp(copy, "ZLIB", strlen("ZLIB")))
            contents->d_size = 0;
    }
}

/* dwz may leave a shared file that has only strings, and libdw refuses a file without entries,
 * lines or frames. In our private copy, the section that identifies it passes for frames. */
static void admit_strings_alone(struct elf_handle_storage *storage)
{
    static const char new_name[] = ".debug_frame";
    const struct elf_file *copy = storage->file;
    GElf_Shdr header;
    if (elf_file_has_dwarf(copy) || copy->header.e_phnum ||
        !elf_section_named(copy->elf, ".debug_str", &header))
        return;
    Elf_Scn *spare = elf_section_named(copy->elf, ".note.gnu.build-id", &header)
                         ?: elf_section_named(copy->elf, ".debug_sup", &header);
    Elf_Scn *names = elf_getscn(copy->elf, copy->header.e_shstrndx);
    Elf_Data *present = elf_getdata(names, NULL);
    Elf_Data *added = spare && present ? elf_newdata(names) : NULL;
    GElf_Shdr names_header;
    if (!added || !gelf_getshdr(names, &names_header))
        return;
    *added = (Elf_Data){(void *)new_name,
                        ELF_T_BYTE,
                        EV_CURRENT,
                        sizeof new_name,
                        .d_off = (int64_t)present->d_size,
                        .d_align = 1};
    header.sh_name = present->d_size;
    names_header.sh_size = present->d_size + sizeof new_name;
    gelf_update_shdr(names, &names_header);
    gelf_update_shdr(spare, &header);
}

bool dwarf_has_alternate_link(Dwarf *dwarf)
{
    const char *name;
    const void *id;
    return dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id) > 0;
}

/* libdw takes other spellings of the link's name too, which no tool writes. */
static Dwarf *begin_dwarf(Elf *elf)
{
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (!dwarf || !dwarf_has_alternate_link(dwarf))
        return dwarf;
    dwarf_end(dwarf);
    return NULL;
}

/* To unpack a section or to rename one, libelf writes to its header. */
static bool can_borrow(const struct elf_file *file, enum dwarf_use use)
{
    return !file->has_packed_sections &&
           (use == WITHOUT_DWARF || (use == WITH_UNSPLIT_DWARF && !file->owned_bytes &&
                                     elf_file_has_dwarf(file) && !snapshot_lost_dwarf(file)));
}

static bool open_handle(struct elf_handle *handle, const struct elf_file *file, enum dwarf_use use)
{
    *handle = (struct elf_handle){0};
    int fd = -1;
    if (!file)
        return false;
    struct elf_file *copy =
        can_borrow(file, use) ? elf_file_borrow(file) : elf_file_reopen(file, &fd);
    if (copy) {
        handle->elf = copy->elf;
        handle->storage = NEW(struct elf_handle_storage, 1);
        handle->storage->file = copy;
        if (use != WITHOUT_DWARF) {
            prepare_sections(handle->storage);
            admit_strings_alone(handle->storage);
            if (copy->header.e_type == ET_REL)
                relocate_dwarf(handle->storage);
            handle->dwarf = begin_dwarf(copy->elf);
        }
        elf_cntl(copy->elf, ELF_C_FDDONE);
    }
    if (fd >= 0)
        close(fd);
    return copy;
}

bool elf_handle_open(struct elf_handle *handle, const struct elf_file *file,
                     const struct elf_file *alternate, enum dwarf_use use)
{
    if (!open_handle(handle, file, use))
        return false;
    if (handle->dwarf && open_handle(&handle->storage->alternate, alternate, use))
        dwarf_setalt(handle->dwarf, handle->storage->alternate.dwarf);
    return true;
}

void elf_handle_pass_over(const struct elf_handle *handle, const void *from, const void *until)
{
    elf_file_pass_over(handle->storage->file, from, until);
}

void elf_handle_deinit(struct elf_handle *handle)
{
    struct elf_handle_storage *storage = handle->storage;
    if (!storage)
        return;
    dwarf_end(handle->dwarf);
    elf_handle_deinit(&storage->alternate);
    elf_file_destroy(storage->file);
    vec_each (section, &storage->sections)
        free(*section);
    vec_deinit(&storage->sections);
    vec_deinit(&storage->locations);
    free(storage);
    *handle = (struct elf_handle){0};
}

Elf_Data *elf_debug_data(Elf *elf, const char *name)
{
    Elf_Scn *section = NULL;
    GElf_Shdr header;
    for (int older = 0; older < 2 && !section; older++) {
        char *full = xasprintf(".%sdebug_%s", older ? "z" : "", name);
        section = elf_section_named(elf, full, &header);
        free(full);
    }
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    return data && data->d_buf ? data : NULL;
}

struct cursor elf_debug_section(Elf *elf, const char *name)
{
    Elf_Data *data = elf_debug_data(elf, name);
    return cursor_over(data ? data->d_buf : NULL, data ? data->d_size : 0, elf_is_swapped(elf));
}
