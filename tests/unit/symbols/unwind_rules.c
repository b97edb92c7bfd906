#include "../unit.h"
#include "symbols/cfi/exidx.h"
#include "symbols/objects/object_elf.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <fcntl.h>
#include <unistd.h>

#define BYTES(...) (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})

static void assert_recovery(struct recovery recovery, unsigned kind, unsigned base, int offset)
{
    assert_int_equal(recovery.kind, kind);
    assert_int_equal(recovery.formula.base, base);
    assert_int_equal(recovery.formula.offset, offset);
}

static bool reduce(const uint8_t *bytes, size_t size, uint64_t pc, struct unwind_formula *formula)
{
    enum { RIP = 16 };
    return cfi_reduce_expression(&arch_x86_64, cursor_over(bytes, size, false), false, RIP, pc,
                                 formula);
}

UNIT_TEST(the_plt_expression_is_constant_at_each_address)
{
    for (uint64_t pc = 0x7f0000001020; pc < 0x7f0000001030; pc++) {
        struct unwind_formula formula;
        assert_true(reduce(BYTES(DW_OP_breg7, 8, DW_OP_breg16, 0, DW_OP_lit15, DW_OP_and,
                                 DW_OP_lit11, DW_OP_ge, DW_OP_lit3, DW_OP_shl, DW_OP_plus),
                           pc, &formula));
        assert_int_equal(formula.base, 7);
        assert_int_equal(formula.offset, pc % 16 < 11 ? 8 : 16);
    }
}

UNIT_TEST(expressions_reduce_only_to_what_they_mean)
{
    struct unwind_formula formula;
    assert_true(reduce(BYTES(DW_OP_breg6, 0x78, DW_OP_deref, DW_OP_plus_uconst, 8), 0, &formula));
    assert_true(formula.base == 6 && formula.offset == -8 && formula.indirect &&
                formula.addend == 8);
    assert_false(reduce(BYTES(DW_OP_breg6, 0, DW_OP_deref, DW_OP_deref), 0, &formula));
    assert_false(reduce(BYTES(DW_OP_breg6, 0, DW_OP_breg7, 0, DW_OP_plus), 0, &formula));
    assert_false(reduce(BYTES(DW_OP_breg16, 0), 0x401000, &formula));
    assert_false(reduce(BYTES(DW_OP_plus), 0, &formula));
    assert_false(reduce(BYTES(DW_OP_breg6), 0, &formula));
}

/* A table at 0x2000 with one function at 0x1000, and more opcodes at 0x3000. */
static bool exidx_rule(uint32_t second_word, const uint32_t extra[3], struct unwind_rule *rule)
{
    uint32_t row[2] = {0x7ffff000, second_word};
    struct exidx_table table = {{(const uint8_t *)row, sizeof row, 0x2000, false},
                                {(const uint8_t *)extra, extra ? 12 : 0, 0x3000, false}};
    assert_false(exidx_rule_at(&table, 0xfff, rule));
    return exidx_rule_at(&table, 0x1010, rule);
}

UNIT_TEST(exidx_opcodes_become_rules)
{
    enum { SP = 13, LR = 14, TO_EXTRA = 0x3000 - 0x2004 };
    struct unwind_rule rule;
    assert_false(exidx_rule(1, NULL, &rule));          /* cannot unwind */
    assert_false(exidx_rule(0x808000b0, NULL, &rule)); /* refuses to */
    assert_false(exidx_rule(TO_EXTRA, NULL, &rule));

    assert_true(exidx_rule(0x80b0b0b0, NULL, &rule));
    assert_recovery(rule.return_address, RECOVER_VALUE, LR, 0);

    assert_true(exidx_rule(0x8002a9b0, NULL, &rule)); /* sp += 12; pop {r4, r5, lr} */
    assert_recovery(rule.registers[5], RECOVER_SAVED_AT, SP, 16);
    assert_recovery(rule.return_address, RECOVER_SAVED_AT, SP, 20);
    assert_recovery(rule.cfa, RECOVER_VALUE, SP, 24);

    /* sp = r7; pop {d8, d9}; pop {r7, lr}, in the compact form and after a personality routine. */
    const uint32_t forms[][3] = {{0x810197d1, 0x8408b0b0}, {0x1234, 0x0197d184, 0x08b0b0b0}};
    for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
        assert_true(exidx_rule(TO_EXTRA, forms[i], &rule));
        assert_recovery(rule.return_address, RECOVER_SAVED_AT, 7, 20);
        assert_recovery(rule.cfa, RECOVER_VALUE, 7, 24);
    }
}

static struct unwind_section section_of(Elf *elf, const char *name)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_section_named(elf, name, &header);
    if (!section)
        return (struct unwind_section){0};
    Elf_Data *data = elf_rawdata(section, NULL);
    return (struct unwind_section){data->d_buf, data->d_size, header.sh_addr, false};
}

static void compare_with_libdw(const struct arch *arch, const struct unwind_rule *rule,
                               Dwarf_Frame *frame)
{
    Dwarf_Op room[3];
    Dwarf_Op *ops;
    size_t count;
    assert_int_equal(dwarf_frame_cfa(frame, &ops, &count), 0);
    if (count == 1 && ops->atom == DW_OP_bregx)
        assert_recovery(rule->cfa, RECOVER_VALUE, (unsigned)ops->number, (int)ops->number2);
    for (int i = 0; i < MIN(arch->unwinding->register_count, UNWIND_FAR_LINK); i++) {
        assert_int_equal(dwarf_frame_register(frame, i, room, &ops, &count), 0);
        if (count == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst)
            assert_recovery(rule->registers[i], RECOVER_SAVED_AT, BASE_CFA, (int)ops[1].number);
        else if (!count)
            assert_true(rule->registers[i].kind <= RECOVER_UNDEFINED);
    }
}

UNIT_TEST(rules_equal_libdws_across_the_c_library)
{
    Dl_info library;
    const struct arch *arch = arch_of_host();
    if (!arch || arch == &arch_arm || !dladdr(dlsym(RTLD_NEXT, "getpid"), &library))
        skip();
    elf_version(EV_CURRENT);
    int fd = open(library.dli_fname, O_RDONLY);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    Dwarf_CFI *theirs = dwarf_getcfi_elf(elf);
    struct unwind_section code = section_of(elf, ".text");
    struct cfi_table with_header;
    struct cfi_table without;
    cfi_table_init(&with_header, arch, section_of(elf, ".eh_frame"),
                   section_of(elf, ".eh_frame_hdr"), false);
    cfi_table_init(&without, arch, with_header.frames, (struct unwind_section){0}, false);

    size_t compared = 0;
    for (uint64_t address = code.address; address < code.address + code.size; address += 17) {
        Dwarf_Frame *frame;
        struct cfi_entry entry;
        struct unwind_rule rule;
        bool found = !dwarf_cfi_addrframe(theirs, address, &frame);
        assert_int_equal(cfi_find_entry(&without, address, &entry), found);
        assert_int_equal(cfi_find_entry(&with_header, address, &entry), found);
        if (!found)
            continue;
        assert_true(cfi_rule_at(&with_header, &entry, address, &rule));
        compare_with_libdw(arch, &rule, frame);
        free(frame);
        compared++;
    }
    assert_true(compared > 10000);
    cfi_table_deinit(&with_header);
    cfi_table_deinit(&without);
    dwarf_cfi_end(theirs);
    elf_end(elf);
    close(fd);
}
