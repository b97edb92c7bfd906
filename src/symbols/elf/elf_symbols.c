#include "symbols/elf/elf_symbols.h"

#include "symbols/elf/hidden_versions.h"

#include <limits.h>

static void set_strings(struct elf_symtab *symtab, const char *strings, size_t size)
{
    const char *last_end = memrchr(strings, '\0', size);
    symtab->strings = strings;
    symtab->strings_size = last_end ? last_end - strings : 0;
}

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
    set_strings(symtab, symtab->strings, strings.sh_size);
    symtab->count = symtab->entries->d_size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
    return true;
}

bool elf_symtab_init_dynamic(struct elf_symtab *symtab, const struct elf_image *image,
                             uint64_t count)
{
    *symtab = (struct elf_symtab){.entries = elf_image_table(image, DT_SYMTAB, ELF_T_SYM, count)};
    struct cursor strings = elf_image_at(image, elf_image_tag(image, DT_STRTAB));
    set_strings(symtab, (const char *)strings.at,
                MIN(cursor_left(&strings), elf_image_tag(image, DT_STRSZ)));
    symtab->count = symtab->entries ? count : 0;
    return symtab->entries;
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

static bool is_function(const GElf_Sym *entry)
{
    int type = GELF_ST_TYPE(entry->st_info);
    return type == STT_FUNC || type == STT_GNU_IFUNC;
}

static uint8_t rank_of(const GElf_Sym *entry, const struct section *section)
{
    int binding = GELF_ST_BIND(entry->st_info);
    /* Among code, a variable without a size only marks a place, as a label does. */
    bool is_variable =
        GELF_ST_TYPE(entry->st_info) == STT_OBJECT && (entry->st_size || !section->executable);
    return (is_function(entry) ? RANK_FUNCTION | RANK_TYPED : 0) | (is_variable ? RANK_TYPED : 0) |
           (entry->st_size ? RANK_SIZED : 0) | (binding != STB_WEAK ? RANK_NOT_WEAK : 0) |
           (binding == STB_GLOBAL ? RANK_GLOBAL : 0) |
           (GELF_ST_TYPE(entry->st_info) == STT_GNU_IFUNC ? RANK_INDIRECT : 0);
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

struct reading {
    struct symbol_table *table;
    const struct elf_file *file;
    struct section *sections;
    size_t section_count;
    struct descriptors descriptors;
    struct hidden_versions hidden;
    const char *source;
};

static const struct section *section_of(const struct reading *reading, const GElf_Sym *entry)
{
    /* Without a section table nothing bounds a symbol, so only those with a size count. */
    static const struct section unknown = {.loaded = true};
    bool ordinary = entry->st_shndx != SHN_UNDEF && entry->st_shndx < SHN_LORESERVE;
    if (ordinary && reading->section_count <= 1)
        return &unknown;
    return &reading->sections[ordinary && entry->st_shndx < reading->section_count ? entry->st_shndx
                                                                                   : SHN_UNDEF];
}

static void add_symbol(struct reading *reading, const GElf_Sym *entry, const char *name)
{
    const struct section *section = section_of(reading, entry);
    if (!section->loaded || !entry->st_name || !names_something(entry, name, section))
        return;
    uint64_t address = section->base + entry->st_value;
    bool is_thumb =
        reading->file->header.e_machine == EM_ARM && is_function(entry) && (address & 1);
    address -= is_thumb;
    if (!entry->st_size && address >= section->end)
        return;
    uint64_t size = entry->st_size ?: section->end - address;
    if (!*name || (section->has_descriptors && !follow_descriptor(reading->descriptors, &address)))
        return;
    /* A hidden symbol was global until it was linked, and may be listed under any file. */
    bool is_static = GELF_ST_BIND(entry->st_info) == STB_LOCAL &&
                     GELF_ST_VISIBILITY(entry->st_other) == STV_DEFAULT;
    bool is_old = is_hidden_version(&reading->hidden, entry->st_value, name);
    symbol_table_add(reading->table,
                     (struct symbol){
                         .start = address,
                         .size = size,
                         .raw_name = name,
                         .file = is_static ? reading->source : NULL,
                         .is_thumb = is_thumb,
                         .is_data = GELF_ST_TYPE(entry->st_info) == STT_OBJECT ||
                                    (!is_function(entry) && !section->executable),
                         .binding = GELF_ST_BIND(entry->st_info),
                         .rank = rank_of(entry, section) | (is_old ? 0 : RANK_DEFAULT_VERSION),
                     });
}

static void read_symtab(struct reading *reading, const struct elf_symtab *symtab,
                        const struct elf_file *file)
{
    reading->file = file;
    reading->sections = describe_sections(file, &reading->section_count);
    reading->source = NULL;
    vec_reserve(&reading->table->symbols, symtab->count);
    for (size_t i = 1; i < symtab->count; i++) {
        GElf_Sym entry;
        const char *name = elf_symtab_get(symtab, i, &entry);
        if (GELF_ST_TYPE(entry.st_info) == STT_FILE)
            reading->source = strnlen(name, PATH_MAX) < PATH_MAX ? source_name(name) : NULL;
        else
            add_symbol(reading, &entry, name);
    }
    free(reading->sections);
}

/* A file has at most one of each type that is asked for here. */
static Elf_Scn *section_of_type(const struct elf_file *file, unsigned type)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; file && (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            return section;
    return NULL;
}

static bool find_symtab(struct elf_symtab *symtab, const struct elf_file *file, unsigned type)
{
    Elf_Scn *section = section_of_type(file, type);
    *symtab = (struct elf_symtab){0};
    return section && elf_symtab_init(symtab, file, elf_ndxscn(section));
}

/* Returns the symbols' versions, or NULL. */
static Elf_Data *find_exported(struct elf_symtab *exported, const struct elf_file *binary)
{
    if (elf_file_has_sections(binary))
        return find_symtab(exported, binary, SHT_DYNSYM)
                   ? elf_getdata(section_of_type(binary, SHT_GNU_versym), NULL)
                   : NULL;
    struct elf_image image;
    elf_image_init(&image, binary);
    elf_symtab_init_dynamic(exported, &image, elf_image_symbol_count(&image));
    Elf_Data *versions = elf_image_table(&image, DT_VERSYM, ELF_T_HALF, exported->count);
    elf_image_deinit(&image);
    return versions;
}

void elf_read_symbols(struct symbol_table *table, const struct elf_file *binary,
                      const struct elf_file *debug)
{
    struct reading reading = {.table = table, .descriptors = find_descriptors(binary)};
    struct elf_symtab separate, own, exported;
    Elf_Data *versions = find_exported(&exported, binary);
    hidden_versions_init(&reading.hidden, &exported, versions);
    if (find_symtab(&separate, debug, SHT_SYMTAB))
        read_symtab(&reading, &separate, debug);
    if (find_symtab(&own, binary, SHT_SYMTAB))
        read_symtab(&reading, &own, binary);
    /* Unless it was thinned out, .symtab has the exported symbols too. */
    if (exported.count > own.count)
        read_symtab(&reading, &exported, binary);
    hidden_versions_deinit(&reading.hidden);
}

bool elf_symtab_may_be_thinned(const struct elf_file *binary)
{
    size_t size;
    if (elf_file_has_dwarf(binary))
        return false;
    if (elf_file_section(binary, ".gnu_debuglink", &size) ||
        elf_file_section(binary, ".gnu_debugdata", &size))
        return true;
    /* The C runtime alone gives any program a static function. Local symbols are listed first. */
    struct elf_symtab symtab;
    GElf_Sym entry = {0};
    find_symtab(&symtab, binary, SHT_SYMTAB);
    for (size_t i = 1; i < symtab.count && GELF_ST_BIND(entry.st_info) == STB_LOCAL; i++)
        if (*elf_symtab_get(&symtab, i, &entry) && is_function(&entry) &&
            GELF_ST_BIND(entry.st_info) == STB_LOCAL)
            return false;
    return true;
}

bool elf_symbol_value(const struct elf_file *file, const char *name, uint64_t *value)
{
    struct elf_symtab symtab;
    if (!find_symtab(&symtab, file, SHT_SYMTAB))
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
