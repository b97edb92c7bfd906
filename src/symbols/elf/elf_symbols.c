#include "symbols/elf/elf_symbols.h"

#include "base/cursor.h"

#include <limits.h>

bool elf_symtab_init(struct elf_symtab *symtab, const struct elf_file *file, size_t section_index)
{
    *symtab = (struct elf_symtab){0};
    Elf_Scn *section = elf_getscn(file->elf, section_index);
    GElf_Shdr header;
    GElf_Shdr strings;
    if (!gelf_getshdr(section, &header) ||
        (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM) ||
        !gelf_getshdr(elf_getscn(file->elf, header.sh_link), &strings) ||
        !(symtab->strings = elf_file_contents(file, &strings)) ||
        !(symtab->entries = elf_getdata(section, NULL)))
        return false;
    const char *last_end = memrchr(symtab->strings, '\0', strings.sh_size);
    symtab->strings_size = last_end ? last_end - symtab->strings : 0;
    symtab->count = symtab->entries->d_size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
    return true;
}

const char *elf_symtab_get(const struct elf_symtab *symtab, size_t index, GElf_Sym *symbol)
{
    if (index >= symtab->count || !gelf_getsym(symtab->entries, index, symbol))
        *symbol = (GElf_Sym){0};
    return symbol->st_name && symbol->st_name < symtab->strings_size
               ? symtab->strings + symbol->st_name
               : "";
}

struct section {
    uint64_t base; /* added to a symbol's value */
    uint64_t end;
    bool loaded, executable, has_labels, has_descriptors;
};

static struct section *describe_sections(const struct elf_file *file, size_t *count)
{
    enum { LONGEST_SECTION_NAME = 64 }; /* that is searched: sections can share one huge name */
    uint64_t *placed = elf_place_sections(file->elf, count);
    struct section *sections = NEW(struct section, *count + 1);
    bool linked = file->header.e_type != ET_REL;
    for (size_t i = 1; i < *count; i++) {
        GElf_Shdr header;
        if (!gelf_getshdr(elf_getscn(file->elf, i), &header))
            continue;
        char name[LONGEST_SECTION_NAME];
        *stpncpy(name, elf_section_name(file->elf, &header), sizeof name - 1) = '\0';
        sections[i] = (struct section){
            .base = linked ? 0 : placed[i],
            .end = (linked ? header.sh_addr : placed[i]) + header.sh_size,
            .loaded = (header.sh_flags & SHF_ALLOC) && (linked || placed[i] != NOT_PLACED),
            .executable = header.sh_flags & SHF_EXECINSTR,
            .has_labels = strstr(name, "text") || strstr(name, "data"),
            .has_descriptors = file->header.e_machine == EM_PPC64 && !strcmp(name, ".opd"),
        };
    }
    free(placed);
    return sections;
}

static bool names_something(const GElf_Sym *entry, const char *name, const struct section *section)
{
    switch (GELF_ST_TYPE(entry->st_info)) {
    case STT_FUNC:
    case STT_GNU_IFUNC:
    case STT_OBJECT:
        return true;
    case STT_NOTYPE:
        /* $a, $t, $x and $d only mark the kind of bytes that follow; .L labels are local jumps. */
        return section->has_labels && name[0] != '$' && strncmp(name, ".L", 2) &&
               GELF_ST_VISIBILITY(entry->st_other) != STV_HIDDEN &&
               GELF_ST_VISIBILITY(entry->st_other) != STV_INTERNAL;
    default:
        return false;
    }
}

static uint8_t rank_of(const GElf_Sym *entry)
{
    int binding = GELF_ST_BIND(entry->st_info);
    return (entry->st_size ? RANK_SIZED : 0) |
           (GELF_ST_TYPE(entry->st_info) != STT_NOTYPE ? RANK_TYPED : 0) |
           (binding != STB_WEAK ? RANK_NOT_WEAK : 0) | (binding == STB_GLOBAL ? RANK_GLOBAL : 0);
}

/* On big-endian ppc64, a function's symbol points at a descriptor that holds its address. */
struct descriptors {
    struct cursor bytes;
    uint64_t address;
};

static struct descriptors find_descriptors(const struct elf_file *binary)
{
    GElf_Shdr header = {0};
    const void *bytes = NULL;
    if (binary->header.e_machine == EM_PPC64 && elf_section_named(binary->elf, ".opd", &header))
        bytes = elf_file_contents(binary, &header);
    return (struct descriptors){
        cursor_over(bytes, bytes ? header.sh_size : 0, elf_is_swapped(binary->elf)),
        header.sh_addr};
}

static bool follow_descriptor(struct descriptors descriptors, uint64_t *address)
{
    cursor_bytes(&descriptors.bytes, *address - descriptors.address);
    *address = cursor_u64(&descriptors.bytes);
    return !descriptors.bytes.failed;
}

/* Optimising at link time leaves only the names of its own scratch files. */
static const char *source_name(const char *name)
{
    const char *extension = strrchr(name, '.');
    return extension && strcmp(extension, ".o") ? name : NULL;
}

static void read_symtab(struct symbol_table *table, const struct elf_symtab *symtab,
                        const struct elf_file *file, const struct elf_file *binary)
{
    size_t section_count;
    struct section *sections = describe_sections(file, &section_count);
    struct descriptors descriptors = find_descriptors(binary);
    vec_reserve(&table->symbols, symtab->count);
    const char *source = NULL;
    for (size_t i = 1; i < symtab->count; i++) {
        GElf_Sym entry;
        const char *name = elf_symtab_get(symtab, i, &entry);
        if (GELF_ST_TYPE(entry.st_info) == STT_FILE)
            source = strnlen(name, PATH_MAX) < PATH_MAX ? source_name(name) : NULL;
        /* A hidden symbol was global until it was linked, and may be listed under any file. */
        bool is_static = GELF_ST_BIND(entry.st_info) == STB_LOCAL &&
                         GELF_ST_VISIBILITY(entry.st_other) == STV_DEFAULT;
        bool ordinary = entry.st_shndx < MIN(section_count, SHN_LORESERVE);
        const struct section *section = &sections[ordinary ? entry.st_shndx : SHN_UNDEF];
        if (!section->loaded || !entry.st_name || !names_something(&entry, name, section))
            continue;
        int type = GELF_ST_TYPE(entry.st_info);
        bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
        uint64_t address = section->base + entry.st_value;
        bool is_thumb = file->header.e_machine == EM_ARM && is_function && (address & 1);
        address -= is_thumb;
        if (!entry.st_size && address >= section->end)
            continue;
        uint64_t size = entry.st_size ?: section->end - address;
        if (!*name || (section->has_descriptors && !follow_descriptor(descriptors, &address)))
            continue;
        symbol_table_add(table, (struct symbol){.start = address,
                                                .size = size,
                                                .raw_name = name,
                                                .file = is_static ? source : NULL,
                                                .is_thumb = is_thumb,
                                                .is_data = type == STT_OBJECT ||
                                                           (!is_function && !section->executable),
                                                .binding = GELF_ST_BIND(entry.st_info),
                                                .rank = rank_of(&entry)});
    }
    free(sections);
}

/* The first table of that type. A file has at most one of each. */
static bool find_symtab(struct elf_symtab *symtab, const struct elf_file *file, unsigned type)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            return elf_symtab_init(symtab, file, elf_ndxscn(section));
    return false;
}

void elf_read_symbols(struct symbol_table *table, const struct elf_file *file,
                      const struct elf_file *binary)
{
    struct elf_symtab full = {0};
    struct elf_symtab exported;
    if (find_symtab(&full, file, SHT_SYMTAB))
        read_symtab(table, &full, file, binary);
    /* Unless it was thinned out, .symtab has the exported symbols too. */
    if (find_symtab(&exported, file, SHT_DYNSYM) && exported.count > full.count)
        read_symtab(table, &exported, file, binary);
}

bool elf_symbol_value(const struct elf_file *file, const char *name, uint64_t *value)
{
    struct elf_symtab symtab;
    if (!file || !find_symtab(&symtab, file, SHT_SYMTAB))
        return false;
    for (size_t i = 1; i < symtab.count; i++) {
        GElf_Sym entry;
        if (!strcmp(elf_symtab_get(&symtab, i, &entry), name)) {
            *value = entry.st_value;
            return true;
        }
    }
    return false;
}
