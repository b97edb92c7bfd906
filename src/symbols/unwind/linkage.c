#include "symbols/unwind/linkage.h"

#include "base/cursor.h"
#include "symbols/elf/elf_file.h"

enum { LONGEST_NAME = 4096, LONGEST_BUCKET = 4096 };

static void add_target(struct link_table *table, uint64_t key, struct link_target target)
{
    uint32_t id = intern_u64(&table->keys, key);
    if (id == table->targets.count)
        vec_push(&table->targets, target);
    else if (table->targets.items[id].address != target.address)
        table->targets.items[id].address = 0;
}

static bool find_target(const struct link_table *table, uint64_t key, struct link_target *target)
{
    uint32_t id = intern_find_u64(&table->keys, key);
    if (id != NO_ID)
        *target = table->targets.items[id];
    return id != NO_ID;
}

static Elf_Data *first_of_type(Elf *elf, unsigned type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return elf_getdata(section, NULL);
    return NULL;
}

static void find_dynamic_symbols(struct dynamic_symbols *dynamic, Elf *elf)
{
    GElf_Shdr header;
    dynamic->versions = first_of_type(elf, SHT_GNU_versym, &header);
    dynamic->symbols = first_of_type(elf, SHT_DYNSYM, &header);
    dynamic->strings = dynamic->symbols ? header.sh_link : 0;
    /* libelf has put its words in the host's order. */
    dynamic->hashes = first_of_type(elf, SHT_GNU_HASH, &header);
}

/* Its name, or NULL. A hidden version serves only programs that were linked long ago. */
static const char *export_at(const struct dynamic_symbols *dynamic, Elf *elf, int index,
                             struct link_target *target)
{
    enum { HIDDEN_VERSION = 0x8000 };
    GElf_Sym symbol;
    GElf_Versym version;
    if (!dynamic->symbols || !gelf_getsym(dynamic->symbols, index, &symbol))
        return NULL;
    unsigned type = GELF_ST_TYPE(symbol.st_info);
    if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF ||
        (dynamic->versions && gelf_getversym(dynamic->versions, index, &version) &&
         version & HIDDEN_VERSION))
        return NULL;
    *target = (struct link_target){NULL, symbol.st_value, type == STT_GNU_IFUNC};
    return elf_strptr(elf, dynamic->strings, symbol.st_name);
}

static void read_exports(struct linkage *linkage, Elf *elf)
{
    GElf_Sym symbol;
    struct link_target target;
    for (int i = 0; linkage->dynamic.symbols && gelf_getsym(linkage->dynamic.symbols, i, &symbol);
         i++) {
        const char *name = export_at(&linkage->dynamic, elf, i, &target);
        if (name)
            add_target(&linkage->exports, hash_bytes(name, strnlen(name, LONGEST_NAME)), target);
    }
}

/* .gnu.hash has a filter, buckets that each give a first symbol, and then each symbol's hash, which
 * is odd for the last of a bucket. Returns those from NAME's bucket on, and sets *INDEX. */
static struct cursor hashes_in_bucket(const Elf_Data *hashes, Elf *elf, uint32_t hash,
                                      uint32_t *index)
{
    struct cursor in = cursor_over(hashes->d_buf, hashes->d_buf ? hashes->d_size : 0, false);
    uint32_t bucket_count = cursor_u32(&in);
    uint32_t first_hashed = cursor_u32(&in);
    uint32_t filter_words = cursor_u32(&in);
    cursor_u32(&in);
    cursor_array(&in, filter_words, gelf_getclass(elf) == ELFCLASS64 ? 8 : 4);
    struct cursor bucket = in;
    cursor_array(&bucket, hash % MAX(bucket_count, 1), sizeof *index);
    *index = cursor_u32(&bucket);
    cursor_array(&in, bucket_count, sizeof *index);
    cursor_array(&in, *index - first_hashed, sizeof *index);
    return *index && bucket_count ? in : (struct cursor){0};
}

static bool find_hashed(const struct dynamic_symbols *dynamic, Elf *elf, const char *name,
                        size_t length, struct link_target *target)
{
    uint32_t hash = 5381, index;
    for (size_t i = 0; i < length; i++)
        hash = hash * 33 + (uint8_t)name[i];
    struct cursor in = hashes_in_bucket(dynamic->hashes, elf, hash, &index);
    bool found = false;
    for (uint32_t seen = 0, theirs = 0;
         !(theirs & 1) && cursor_left(&in) >= sizeof hash && seen < LONGEST_BUCKET; seen++) {
        theirs = cursor_u32(&in);
        struct link_target one;
        const char *its =
            (theirs | 1) == (hash | 1) ? export_at(dynamic, elf, (int)(index + seen), &one) : NULL;
        if (!its || strncmp(its, name, length) || its[length])
            continue;
        if (!found)
            *target = one;
        else if (target->address != one.address)
            target->address = 0;
        found = true;
    }
    return found;
}

bool linkage_export(struct linkage *linkage, Elf *elf, const char *name, size_t length,
                    struct link_target *target)
{
    if (!linkage->exports.is_read) {
        find_dynamic_symbols(&linkage->dynamic, elf);
        if (!linkage->dynamic.hashes)
            read_exports(linkage, elf);
    }
    linkage->exports.is_read = true;
    if (length >= LONGEST_NAME)
        return false;
    return linkage->dynamic.hashes
               ? find_hashed(&linkage->dynamic, elf, name, length, target)
               : find_target(&linkage->exports, hash_bytes(name, length), target);
}

/* Only x86-64 calls through a slot in one instruction. Of arm64, the slots of variables matter. */
static unsigned as_x86_relocation(unsigned machine, unsigned type)
{
    return machine == EM_X86_64         ? type
           : type == R_AARCH64_GLOB_DAT ? R_X86_64_GLOB_DAT
           : type == R_AARCH64_RELATIVE ? R_X86_64_RELATIVE
                                        : R_X86_64_NONE;
}

static void read_slots(struct link_table *table, Elf *elf, unsigned machine,
                       const char *section_name)
{
    GElf_Shdr got = {0};
    GElf_Shdr header;
    if (!elf_section_named(elf, ".got", &got))
        got.sh_size = 0;
    Elf_Data *relocations = elf_getdata(elf_section_named(elf, section_name, &header), NULL);
    Elf_Data *symbols = first_of_type(elf, SHT_DYNSYM, &header);
    GElf_Rela relocation;
    for (int i = 0; relocations && elf_get_relocation(relocations, i, &relocation); i++) {
        unsigned type = as_x86_relocation(machine, GELF_R_TYPE(relocation.r_info));
        struct link_target target = {NULL, relocation.r_addend, type == R_X86_64_IRELATIVE};
        GElf_Sym symbol;
        if (type == R_X86_64_GLOB_DAT || type == R_X86_64_JUMP_SLOT) {
            if (symbols && gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
                target.name = elf_strptr(elf, header.sh_link, symbol.st_name);
        } else if (!target.is_chooser && (type != R_X86_64_RELATIVE ||
                                          relocation.r_offset - got.sh_addr >= got.sh_size)) {
            continue;
        }
        add_target(table, relocation.r_offset, target);
    }
}

bool linkage_slot(struct linkage *linkage, Elf *elf, uint64_t slot, struct link_target *target)
{
    GElf_Ehdr header;
    if (!linkage->slots.is_read && gelf_getehdr(elf, &header) &&
        (header.e_machine == EM_X86_64 || header.e_machine == EM_AARCH64)) {
        read_slots(&linkage->slots, elf, header.e_machine, ".rela.plt");
        read_slots(&linkage->slots, elf, header.e_machine, ".rela.dyn");
    }
    linkage->slots.is_read = true;
    return find_target(&linkage->slots, slot, target);
}

static void read_pointers(struct link_table *table, Elf *elf)
{
    GElf_Shdr header;
    Elf_Data *relocations = elf_getdata(elf_section_named(elf, ".rela.dyn", &header), NULL);
    Elf_Data *symbols = first_of_type(elf, SHT_DYNSYM, &header);
    GElf_Rela relocation;
    GElf_Sym symbol;
    for (int i = 0; relocations && elf_get_relocation(relocations, i, &relocation); i++) {
        struct link_target target = {0};
        unsigned type = GELF_R_TYPE(relocation.r_info);
        if (type == R_X86_64_RELATIVE)
            target.address = relocation.r_addend;
        else if (type == R_X86_64_64 && !relocation.r_addend && symbols &&
                 gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol) &&
                 GELF_ST_TYPE(symbol.st_info) != STT_OBJECT)
            target.name = elf_strptr(elf, header.sh_link, symbol.st_name);
        add_target(table, relocation.r_offset, target);
    }
}

bool linkage_pointer(struct linkage *linkage, Elf *elf, uint64_t address,
                     struct link_target *target)
{
    if (!linkage->pointers.is_read)
        read_pointers(&linkage->pointers, elf);
    linkage->pointers.is_read = true;
    return find_target(&linkage->pointers, address, target);
}

void linkage_deinit(struct linkage *linkage)
{
    intern_deinit(&linkage->exports.keys);
    intern_deinit(&linkage->slots.keys);
    vec_deinit(&linkage->exports.targets);
    vec_deinit(&linkage->slots.targets);
    intern_deinit(&linkage->pointers.keys);
    vec_deinit(&linkage->pointers.targets);
}
