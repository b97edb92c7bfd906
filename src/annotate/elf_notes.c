#include "annotate/elf_notes.h"

#include "symbols/elf/elf_file.h"

struct reading {
    struct elf_notes *notes;
    Elf *elf;
    uint64_t *placed; /* for a module, the address of each section; else NULL */
    size_t section_count;
};

/* Marks, relocations and sections all begin with their address. */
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

static const char *name_at(Elf *elf, size_t table, size_t offset)
{
    const char *name = elf_strptr(elf, table, offset);
    return name && *name ? name : NULL;
}

static bool reading_init(struct reading *reading, struct elf_notes *notes, struct object *object,
                         enum elf_role role)
{
    if (!object_open_elf(object, role, false, &notes->files[role]))
        return false;
    *reading = (struct reading){.notes = notes, .elf = notes->files[role].elf};
    GElf_Ehdr header;
    if (gelf_getehdr(reading->elf, &header) && header.e_type == ET_REL)
        reading->placed = elf_place_sections(reading->elf, &reading->section_count);
    return true;
}

static void reading_deinit(struct reading *reading)
{
    free(reading->placed);
}

/* What to add to the addresses within a section. */
static uint64_t section_base(const struct reading *reading, size_t index)
{
    if (!reading->placed)
        return 0;
    if (!index || index >= reading->section_count)
        return NOT_PLACED;
    /* Sections whose place is not known are kept apart all the same, to be named by. */
    return reading->placed[index] == NOT_PLACED ? NOT_PLACED + ((uint64_t)index << 32)
                                                : reading->placed[index];
}

static void read_sections(const struct reading *reading)
{
    Elf *elf = reading->elf;
    size_t names;
    GElf_Shdr header;
    if (elf_getshdrstrndx(elf, &names))
        return;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_flags & (SHF_ALLOC | SHF_TLS)) != SHF_ALLOC)
            continue;
        struct named_range note = {header.sh_addr + section_base(reading, elf_ndxscn(section)),
                                   header.sh_size, name_at(elf, names, header.sh_name)};
        if (note.name && note.size)
            vec_push(&reading->notes->sections, note);
    }
    vec_sort(&reading->notes->sections, by_address);
}

static void read_symbols(const struct reading *reading)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_section_named(reading->elf, ".symtab", &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(reading->elf, header.sh_link, symbol.st_name);
        uint64_t address = symbol.st_value + section_base(reading, symbol.st_shndx);
        if (name && reading->placed && GELF_ST_TYPE(symbol.st_info) == STT_OBJECT)
            vec_push(&reading->notes->variables,
                     (struct named_range){address, symbol.st_size, *name ? name : "?"});
        if (!name || name[0] != '$' || !name[1] || !strchr("atdx", name[1]) ||
            !named_range_at(&reading->notes->sections, address))
            continue;
        enum code_mode mode = name[1] == 't'   ? CODE_THUMB
                              : name[1] == 'd' ? CODE_DATA
                                               : CODE_DEFAULT;
        vec_push(&reading->notes->marks, (struct mode_mark){address, mode});
    }
}

static bool in_offset_table(const struct elf_notes *notes, uint64_t address)
{
    const struct named_range *section = named_range_at(&notes->sections, address);
    return section && !strncmp(section->name, ".got", strlen(".got"));
}

static void read_relocation_section(const struct reading *reading, Elf_Scn *section,
                                    const GElf_Shdr *header)
{
    Elf *elf = reading->elf;
    GElf_Shdr symbols_header;
    Elf_Scn *symbols = elf_getscn(elf, header->sh_link);
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !symbols || !gelf_getshdr(symbols, &symbols_header))
        return;
    Elf_Data *symbol_data = elf_getdata(symbols, NULL);
    GElf_Rela relocation;
    for (int i = 0; elf_get_relocation(data, i, &relocation); i++) {
        GElf_Sym symbol;
        if ((!reading->placed && !in_offset_table(reading->notes, relocation.r_offset)) ||
            !gelf_getsym(symbol_data, (int)GELF_R_SYM(relocation.r_info), &symbol))
            continue;
        struct relocation_note note = {
            relocation.r_offset + section_base(reading, header->sh_info),
            name_at(elf, symbols_header.sh_link, symbol.st_name),
            relocation.r_addend,
        };
        uint64_t base = section_base(reading, symbol.st_shndx);
        if (reading->placed && base != NOT_PLACED) {
            note.name = NULL;
            note.addend += base + symbol.st_value;
        } else if (reading->placed && !note.name) {
            note.name = "?";
        }
        if (reading->placed || note.name || note.addend)
            vec_push(&reading->notes->relocations, note);
    }
}

static void read_relocations(const struct reading *reading)
{
    Elf *elf = reading->elf;
    GElf_Shdr header, changed;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_RELA && header.sh_type != SHT_REL))
            continue;
        if (reading->placed ? gelf_getshdr(elf_getscn(elf, header.sh_info), &changed) &&
                                  changed.sh_flags & SHF_EXECINSTR
                            : header.sh_flags & SHF_ALLOC)
            read_relocation_section(reading, section, &header);
    }
}

void elf_notes_init(struct elf_notes *notes, struct object *object)
{
    *notes = (struct elf_notes){0};
    struct reading reading;
    if (!reading_init(&reading, notes, object, ELF_BINARY))
        return;
    notes->is_unlinked = reading.placed;
    read_sections(&reading);
    read_relocations(&reading);
    reading_deinit(&reading);
    unsigned machine = object_format(object).machine;
    if ((notes->is_unlinked || machine == EM_ARM || machine == EM_AARCH64) &&
        reading_init(&reading, notes, object, ELF_DEBUG)) {
        read_symbols(&reading);
        reading_deinit(&reading);
    }
    vec_sort(&notes->marks, by_address);
    vec_sort(&notes->variables, by_address);
    vec_sort(&notes->relocations, by_address);
}

void elf_notes_deinit(struct elf_notes *notes)
{
    vec_deinit(&notes->marks);
    vec_deinit(&notes->relocations);
    vec_deinit(&notes->sections);
    vec_deinit(&notes->variables);
    for (size_t i = 0; i < ARRAY_SIZE(notes->files); i++)
        elf_handle_deinit(&notes->files[i]);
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

const struct named_range *named_range_at(const named_ranges *ranges, uint64_t address)
{
    const struct named_range *all = ranges->items;
    size_t after = first_at_or_after(all, ranges->count, sizeof *all, address + 1);
    return after && address - all[after - 1].address < all[after - 1].size ? &all[after - 1] : NULL;
}
