/* Linkers differ in the size and order of their stubs, so none is assumed. Each stub is decoded
 * for the GOT slot that it jumps through, and the relocation of that slot names it. */
#include "symbols/elf/elf_symbols.h"

#include "base/cursor.h"
#include "base/text.h"

struct plt {
    struct symbol_table *table;
    const struct elf_file *file;
    struct elf_image image;
    struct intern_table slots;
    VEC(const char *) slot_names;
    VEC(uint64_t) lazy_slots; /* in the order of .rela.plt */
    uint64_t got;
    /* The section being decoded. */
    const uint8_t *bytes;
    uint64_t address, size;
    uint64_t longest_stub;
};

struct stub {
    uint64_t start; /* within the section */
    uint64_t slot;
};

static uint32_t word_at(const struct plt *plt, uint64_t at, bool big_endian)
{
    struct cursor code = cursor_over(plt->bytes, plt->size, big_endian != HOST_BIG_ENDIAN);
    cursor_bytes(&code, at);
    return cursor_u32(&code);
}

static int64_t sign_extend(uint64_t value, int bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static bool decode_x86(const struct plt *plt, uint64_t at, struct stub *stub)
{
    enum { JUMP = 0x25ff, JUMP_VIA_EBX = 0xa3ff, PUSH = 0x68, MOVE_TO_R11 = 0xbb41 };
    bool is_64_bit = plt->file->header.e_machine == EM_X86_64;
    uint16_t opcode = word_at(plt, at, false);
    int32_t operand = (int32_t)word_at(plt, at + 2, false);
    uint32_t first = word_at(plt, at & ~15ULL, false);
    bool has_endbr = (first & 0xfeffffff) == 0xfa1e0ff3;
    stub->start = at & (has_endbr || (uint16_t)first == MOVE_TO_R11 ? ~15ULL : ~7ULL);
    if (opcode == JUMP) {
        stub->slot = is_64_bit ? plt->address + at + 6 + operand : (uint32_t)operand;
    } else if (opcode == JUMP_VIA_EBX && !is_64_bit) {
        stub->slot = (uint32_t)(plt->got + operand);
    } else if (has_endbr && at % 16 == 4 && plt->bytes[at] == PUSH) {
        /* The lazy half of a stub whose jump is in .plt.sec. */
        uint32_t index = word_at(plt, at + 1, false) / (is_64_bit ? 1 : sizeof(Elf32_Rel));
        stub->slot = index < plt->lazy_slots.count ? plt->lazy_slots.items[index] : 0;
    } else {
        return false;
    }
    return true;
}

/* [bti c;] adrp x16, PAGE; ldr x17, [x16, #OFFSET] */
static bool decode_arm64(const struct plt *plt, uint64_t at, struct stub *stub)
{
    uint32_t adrp = word_at(plt, at, false);
    uint32_t ldr = word_at(plt, at + 4, false);
    uint64_t pages = sign_extend((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), 21);
    stub->start = at >= 4 && word_at(plt, at - 4, false) == 0xd503245f ? at - 4 : at;
    stub->slot = ((plt->address + at) & ~0xfffULL) + (pages << 12) + (ldr >> 10 & 0xfff) * 8;
    return (adrp & 0x9f00001f) == 0x90000010 && (ldr & 0xffc003ff) == 0xf9400211;
}

static uint32_t arm_immediate(uint32_t instruction)
{
    uint64_t byte = instruction & 0xff;
    return (byte << 32 | byte) >> (instruction >> 7 & 30);
}

/* [bx pc;] add ip, pc, #A; add ip, ip, #B...; ldr pc, [ip, #C]! */
static bool decode_arm(const struct plt *plt, uint64_t at, struct stub *stub)
{
    uint32_t instruction = word_at(plt, at, false);
    if (instruction >> 12 != 0xe28fc)
        return false;
    stub->start = at >= 4 && (uint16_t)word_at(plt, at - 4, false) == 0x4778 ? at - 4 : at;
    uint32_t slot = plt->address + at + 8 + arm_immediate(instruction);
    while ((instruction = word_at(plt, at += 4, false)) >> 12 == 0xe28cc)
        slot += arm_immediate(instruction);
    stub->slot = slot + (instruction & 0xfff);
    return instruction >> 12 == 0xe5bcf;
}

/* larl %r1, SLOT */
static bool decode_s390(const struct plt *plt, uint64_t at, struct stub *stub)
{
    stub->start = at;
    stub->slot = plt->address + at + 2 * sign_extend(word_at(plt, at + 2, true), 32);
    return word_at(plt, at, true) >> 16 == 0xc010;
}

/* auipc t3, HIGH; ld t3, LOW(t3) */
static bool decode_riscv(const struct plt *plt, uint64_t at, struct stub *stub)
{
    uint32_t auipc = word_at(plt, at, false);
    uint32_t load = word_at(plt, at + 4, false);
    stub->start = at;
    stub->slot = plt->address + at + sign_extend(auipc & ~0xfffU, 32) + sign_extend(load >> 20, 12);
    return (auipc & 0xfff) == 0xe17 && (load & 0xf8fff) == 0xe0e03;
}

/* ppc64 is absent because its linkers give call stubs ordinary symbols. */
static const struct stub_format {
    uint16_t machine;
    uint8_t step;
    uint32_t indirect_relocation;
    bool (*decode)(const struct plt *plt, uint64_t at, struct stub *stub);
} stub_formats[] = {
    {EM_X86_64, 1, R_X86_64_IRELATIVE, decode_x86},
    {EM_386, 1, R_386_IRELATIVE, decode_x86},
    {EM_AARCH64, 4, R_AARCH64_IRELATIVE, decode_arm64},
    {EM_ARM, 4, R_ARM_IRELATIVE, decode_arm},
    {EM_S390, 2, R_390_IRELATIVE, decode_s390},
    {EM_RISCV, 4, R_RISCV_IRELATIVE, decode_riscv},
};

static const char *resolver_name(struct symbol_table *table, uint64_t address)
{
    if (!table->map.starts)
        symbol_table_finish(table, BEST_ALIAS_WINS);
    const struct symbol *resolver = symbol_table_find(table, address);
    if (resolver && resolver->start + resolver->is_thumb == address)
        return resolver->raw_name;
    struct text name = {0};
    text_append(&name, "*ABS*+0x");
    text_append_hex(&name, address, 0, '0');
    const char *lasting = arena_string(&table->names, name.bytes, name.length);
    text_deinit(&name);
    return lasting;
}

/* Without explicit addends, the slot itself holds the resolver's address. */
static uint32_t slot_contents(const struct plt *plt, uint64_t slot)
{
    struct cursor contents = elf_image_at(&plt->image, slot);
    return cursor_u32(&contents);
}

static void name_slots(struct plt *plt, const struct stub_format *format, Elf_Data *entries,
                       const struct elf_symtab *symtab, bool is_lazy)
{
    GElf_Rela relocation;
    for (int i = 0; entries && elf_get_relocation(entries, i, &relocation); i++) {
        uint64_t slot = relocation.r_offset;
        const char *name = "";
        GElf_Sym symbol;
        if (is_lazy)
            vec_push(&plt->lazy_slots, slot);
        if (GELF_R_TYPE(relocation.r_info) == format->indirect_relocation)
            name = resolver_name(plt->table,
                                 (uint64_t)relocation.r_addend ?: slot_contents(plt, slot));
        else if (GELF_R_SYM(relocation.r_info))
            name = elf_symtab_get(symtab, GELF_R_SYM(relocation.r_info), &symbol);
        if (*name && intern_u64(&plt->slots, slot) == plt->slot_names.count)
            vec_push(&plt->slot_names, name);
    }
}

static void add_stub(struct plt *plt, uint64_t start, const char *name, const char *suffix)
{
    enum { LONGEST_NAME = 8192 };
    struct symbol_table *table = plt->table;
    size_t length = strnlen(name, LONGEST_NAME);
    char *joined = arena_alloc(&table->names, length + strlen(suffix) + 1);
    strcpy(mempcpy(joined, name, length), suffix);
    symbol_table_add(table,
                     (struct symbol){.start = plt->address + start,
                                     .size = MIN(plt->size - start, plt->longest_stub),
                                     .raw_name = joined,
                                     .is_plt = true,
                                     .binding = STB_GLOBAL,
                                     .rank = *suffix ? RANK_OF_FUNCTION : RANK_DEFAULT_VERSION});
}

static void name_stubs(struct plt *plt, const struct stub_format *format)
{
    for (uint64_t at = 0; at < plt->size; at += format->step) {
        struct stub stub;
        uint32_t id =
            format->decode(plt, at, &stub) ? intern_find_u64(&plt->slots, stub.slot) : NO_ID;
        if (id != NO_ID)
            add_stub(plt, stub.start, plt->slot_names.items[id], "@plt");
    }
}

static void read_by_sections(struct plt *plt, const struct stub_format *format)
{
    static const char *const relocations[] = {".rela.plt", ".rel.plt",  ".rela.iplt",
                                              ".rel.iplt", ".rela.dyn", ".rel.dyn"};
    static const char *const stubs[] = {".plt", ".plt.sec", ".plt.got", ".plt.bnd", ".iplt"};
    Elf *elf = plt->file->elf;
    GElf_Shdr header;
    if (elf_section_named(elf, ".got.plt", &header) || elf_section_named(elf, ".got", &header))
        plt->got = header.sh_addr;
    for (size_t i = 0; i < ARRAY_SIZE(relocations); i++) {
        Elf_Data *entries = elf_getdata(elf_section_named(elf, relocations[i], &header), NULL);
        struct elf_symtab symtab;
        if (!entries)
            continue;
        elf_symtab_init(&symtab, plt->file, header.sh_link);
        name_slots(plt, format, entries, &symtab, strstr(relocations[i], ".plt"));
    }
    plt->longest_stub = UINT64_MAX;
    for (size_t i = 0; i < ARRAY_SIZE(stubs); i++) {
        if (!elf_section_named(elf, stubs[i], &header) ||
            !(plt->bytes = elf_file_contents(plt->file, &header)))
            continue;
        plt->address = header.sh_addr;
        plt->size = header.sh_size;
        add_stub(plt, 0, stubs[i], "");
        name_stubs(plt, format);
    }
}

/* Nothing says where the stubs are, but only they jump through the lazy slots. */
static void read_by_segments(struct plt *plt, const struct stub_format *format)
{
    Elf_Data *entries = elf_image_relocations(&plt->image, true);
    /* The hash tables need not count undefined symbols. */
    uint64_t symbol_count = 0;
    GElf_Rela relocation;
    for (int i = 0; entries && elf_get_relocation(entries, i, &relocation); i++)
        symbol_count = MAX(symbol_count, GELF_R_SYM(relocation.r_info) + 1);
    struct elf_symtab symtab;
    elf_symtab_init_dynamic(&symtab, &plt->image, symbol_count);
    name_slots(plt, format, entries, &symtab, true);
    plt->got = elf_image_tag(&plt->image, DT_PLTGOT);
    plt->longest_stub = format->machine == EM_S390 ? 32 : 16;
    uint64_t room = plt->slots.count ? plt->file->size : 0;
    GElf_Phdr segment;
    for (int i = 0; room && gelf_getphdr(plt->file->elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
            continue;
        plt->address = roundup(segment.p_vaddr, 16);
        struct cursor code = elf_image_at(&plt->image, plt->address);
        plt->bytes = code.at;
        plt->size = MIN(cursor_left(&code), room);
        room -= plt->size;
        name_stubs(plt, format);
    }
}

void elf_read_plt(struct symbol_table *table, const struct elf_file *binary)
{
    const struct stub_format *format = stub_formats;
    while (format->machine != binary->header.e_machine)
        if (++format == stub_formats + ARRAY_SIZE(stub_formats))
            return;
    struct plt plt = {.table = table, .file = binary};
    elf_image_init(&plt.image, binary);
    if (elf_file_has_sections(binary))
        read_by_sections(&plt, format);
    else
        read_by_segments(&plt, format);
    elf_image_deinit(&plt.image);
    intern_deinit(&plt.slots);
    vec_deinit(&plt.slot_names);
    vec_deinit(&plt.lazy_slots);
}
