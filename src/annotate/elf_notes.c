#include "annotate/elf_notes.h"

#include "symbols/object_elf.h"

/* Marks and relocations both begin with their address. */
static int by_address(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static size_t first_at_or_after(const void *items, size_t count, size_t size, uint64_t address)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (by_address((const char *)items + middle * size, &address) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static const char *keep(struct elf_notes *notes, const char *string)
{
    return string && *string ? arena_string(&notes->strings, string, strlen(string)) : NULL;
}

static void read_sections(struct elf_notes *notes, Elf *elf)
{
    size_t names;
    GElf_Shdr header;
    if (elf_getshdrstrndx(elf, &names))
        return;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_flags & (SHF_ALLOC | SHF_TLS)) != SHF_ALLOC)
            continue;
        const char *name = keep(notes, elf_strptr(elf, names, header.sh_name));
        if (name && header.sh_addr && header.sh_size)
            vec_push(&notes->sections, (struct section_note){header.sh_addr, header.sh_size, name});
    }
    vec_sort(&notes->sections, by_address);
}

static void read_marks(struct elf_notes *notes, Elf *elf)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_section_named(elf, ".symtab", &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (!name || name[0] != '$' || !name[1] || !strchr("atdx", name[1]) ||
            !elf_notes_section(notes, symbol.st_value))
            continue;
        enum code_mode mode = name[1] == 't'   ? CODE_THUMB
                              : name[1] == 'd' ? CODE_DATA
                                               : CODE_DEFAULT;
        vec_push(&notes->marks, (struct mode_mark){symbol.st_value, mode});
    }
}

static bool get_relocation(Elf_Data *data, bool has_addend, int index, GElf_Rela *relocation)
{
    GElf_Rel plain;
    if (has_addend)
        return gelf_getrela(data, index, relocation);
    if (!gelf_getrel(data, index, &plain))
        return false;
    *relocation = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    return true;
}

static void read_relocation_section(struct elf_notes *notes, Elf *elf, Elf_Scn *section,
                                    const GElf_Shdr *header, const GElf_Shdr *table)
{
    GElf_Shdr symbols_header;
    Elf_Scn *symbols = elf_getscn(elf, header->sh_link);
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !symbols || !gelf_getshdr(symbols, &symbols_header))
        return;
    Elf_Data *symbol_data = elf_getdata(symbols, NULL);
    GElf_Rela relocation;
    GElf_Sym symbol;
    for (int i = 0; get_relocation(data, header->sh_type == SHT_RELA, i, &relocation); i++) {
        if (relocation.r_offset - table->sh_addr >= table->sh_size)
            continue;
        struct relocation_note note = {relocation.r_offset, NULL, relocation.r_addend};
        if (gelf_getsym(symbol_data, (int)GELF_R_SYM(relocation.r_info), &symbol))
            note.name = keep(notes, elf_strptr(elf, symbols_header.sh_link, symbol.st_name));
        if (note.name || note.addend)
            vec_push(&notes->relocations, note);
    }
}

static void read_relocations(struct elf_notes *notes, Elf *elf)
{
    GElf_Shdr header, table;
    if (!elf_section_named(elf, ".got", &table))
        return;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC &&
            (header.sh_type == SHT_RELA || header.sh_type == SHT_REL))
            read_relocation_section(notes, elf, section, &header, &table);
}

void elf_notes_init(struct elf_notes *notes, struct object *object)
{
    *notes = (struct elf_notes){0};
    struct elf_handle handle;
    if (!object_open_elf(object, ELF_BINARY, false, &handle))
        return;
    read_sections(notes, handle.elf);
    read_relocations(notes, handle.elf);
    elf_handle_deinit(&handle);
    unsigned machine = object_format(object).machine;
    if ((machine == EM_ARM || machine == EM_AARCH64) &&
        object_open_elf(object, ELF_DEBUG, false, &handle)) {
        read_marks(notes, handle.elf);
        elf_handle_deinit(&handle);
    }
    vec_sort(&notes->marks, by_address);
    vec_sort(&notes->relocations, by_address);
}

void elf_notes_deinit(struct elf_notes *notes)
{
    vec_deinit(&notes->marks);
    vec_deinit(&notes->relocations);
    vec_deinit(&notes->sections);
    arena_deinit(&notes->strings);
}

size_t elf_notes_first_mark(const struct elf_notes *notes, uint64_t address)
{
    return first_at_or_after(notes->marks.items, notes->marks.count, sizeof *notes->marks.items,
                             address);
}

const struct relocation_note *elf_notes_relocation(const struct elf_notes *notes, uint64_t address,
                                                   uint64_t size)
{
    const struct relocation_note *all = notes->relocations.items;
    size_t index = first_at_or_after(all, notes->relocations.count, sizeof *all, address);
    return index < notes->relocations.count && all[index].address - address < size ? &all[index]
                                                                                   : NULL;
}

const struct section_note *elf_notes_section(const struct elf_notes *notes, uint64_t address)
{
    const struct section_note *all = notes->sections.items;
    size_t after = first_at_or_after(all, notes->sections.count, sizeof *all, address + 1);
    return after && address - all[after - 1].address < all[after - 1].size ? &all[after - 1] : NULL;
}
