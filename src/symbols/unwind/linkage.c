#include "symbols/unwind/linkage.h"

#include "symbols/elf/elf_file.h"

enum { LONGEST_NAME = 4096 };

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

/* A hidden version serves only programs that were linked long ago. */
static void read_exports(struct link_table *table, Elf *elf)
{
    enum { HIDDEN_VERSION = 0x8000 };
    GElf_Shdr header;
    Elf_Data *versions = first_of_type(elf, SHT_GNU_versym, &header);
    Elf_Data *symbols = first_of_type(elf, SHT_DYNSYM, &header);
    GElf_Sym symbol;
    for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
        unsigned type = GELF_ST_TYPE(symbol.st_info);
        GElf_Versym version;
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF ||
            (versions && gelf_getversym(versions, i, &version) && version & HIDDEN_VERSION))
            continue;
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name) ?: "";
        add_target(table, hash_bytes(name, strnlen(name, LONGEST_NAME)),
                   (struct link_target){NULL, symbol.st_value, type == STT_GNU_IFUNC});
    }
}

bool linkage_export(struct linkage *linkage, Elf *elf, const char *name, size_t length,
                    struct link_target *target)
{
    if (!linkage->exports.is_read)
        read_exports(&linkage->exports, elf);
    linkage->exports.is_read = true;
    return length < LONGEST_NAME &&
           find_target(&linkage->exports, hash_bytes(name, length), target);
}

/* Only x86-64 calls through a slot in one instruction. */
static void read_slots(struct link_table *table, Elf *elf, const char *section_name)
{
    GElf_Shdr got = {0};
    GElf_Shdr header;
    if (!elf_section_named(elf, ".got", &got))
        got.sh_size = 0;
    Elf_Data *relocations = elf_getdata(elf_section_named(elf, section_name, &header), NULL);
    Elf_Data *symbols = first_of_type(elf, SHT_DYNSYM, &header);
    GElf_Rela relocation;
    for (int i = 0; relocations && elf_get_relocation(relocations, i, &relocation); i++) {
        unsigned type = GELF_R_TYPE(relocation.r_info);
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
    if (!linkage->slots.is_read && gelf_getehdr(elf, &header) && header.e_machine == EM_X86_64) {
        read_slots(&linkage->slots, elf, ".rela.plt");
        read_slots(&linkage->slots, elf, ".rela.dyn");
    }
    linkage->slots.is_read = true;
    return find_target(&linkage->slots, slot, target);
}

void linkage_deinit(struct linkage *linkage)
{
    intern_deinit(&linkage->exports.keys);
    intern_deinit(&linkage->slots.keys);
    vec_deinit(&linkage->exports.targets);
    vec_deinit(&linkage->slots.targets);
}
