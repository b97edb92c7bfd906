/* x86-64 and i386. */
#include "arch/x86_operands.h"
#include "arch/x86_stack.h"

#include <elf.h>

static const char *const register_names[] = {
    "AX",    "BX",    "CX",    "DX",    "SI",    "DI",    "BP",    "SP",    "IP",    "FLAGS",
    "CS",    "SS",    "DS",    "ES",    "FS",    "GS",    "R8",    "R9",    "R10",   "R11",
    "R12",   "R13",   "R14",   "R15",   NULL,    NULL,    NULL,    NULL,    NULL,    NULL,
    NULL,    NULL,    "XMM0",  "XMM0",  "XMM1",  "XMM1",  "XMM2",  "XMM2",  "XMM3",  "XMM3",
    "XMM4",  "XMM4",  "XMM5",  "XMM5",  "XMM6",  "XMM6",  "XMM7",  "XMM7",  "XMM8",  "XMM8",
    "XMM9",  "XMM9",  "XMM10", "XMM10", "XMM11", "XMM11", "XMM12", "XMM12", "XMM13", "XMM13",
    "XMM14", "XMM14", "XMM15", "XMM15",
};

/* DWARF's order is ax, dx, cx, bx, si, di, bp, sp, r8 to r15. */
static const uint8_t perf_registers_64[] = {0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23};

/* DWARF's order is ax, cx, dx, bx, sp, bp, si, di. */
static const uint8_t perf_registers_32[] = {0, 2, 3, 1, 7, 6, 4, 5};

static const struct arch_unwinding unwinding_64 = {
    .perf_registers = perf_registers_64,
    .register_count = ARRAY_SIZE(perf_registers_64),
    .perf_pc = 8,
    .sp = 7,
    .fp = 6,
    .link = UNWIND_NO_REGISTER,
    .frame_layout = FRAME_RECORD_ABOVE,
};

static const struct arch_unwinding unwinding_32 = {
    .perf_registers = perf_registers_32,
    .register_count = ARRAY_SIZE(perf_registers_32),
    .perf_pc = 8,
    .sp = 4,
    .fp = 5,
    .link = UNWIND_NO_REGISTER,
    .frame_layout = FRAME_RECORD_ABOVE,
};

enum { ALWAYS = 0, WIDE = 1, NARROW = 2, REPEATED = 4 };

/* Where both libraries get an operand wrong or leave it out. */
static const struct {
    uint8_t map, first, last, prefixes;
} rare_forms[] = {
    {0, 0x63, 0x63, NARROW},        /* movsxd */
    {0, 0xc8, 0xc8, ALWAYS},        /* enter */
    {0, 0xca, 0xcb, ALWAYS},        /* lret */
    {0, 0xd7, 0xd7, ALWAYS},        /* xlat */
    {0, 0xe4, 0xef, WIDE | NARROW}, /* in, out */

    {1, 0x01, 0x01, REPEATED}, /* new system instructions */
    {1, 0x02, 0x03, WIDE},     /* lar, lsl */
    {1, 0x07, 0x09, ALWAYS},   /* sysret, wbinvd */
    {1, 0x35, 0x35, ALWAYS},   /* sysexit */
    {1, 0x50, 0x50, WIDE},     /* movmskps */
    {1, 0xb9, 0xb9, WIDE},     /* ud1 */
    {1, 0xd7, 0xd7, WIDE},     /* pmovmskb */
    {3, 0x60, 0x61, WIDE},     /* pcmpestri */
};

static bool is_left_to_objdump(const struct x86_encoding *encoding)
{
    unsigned present = ALWAYS | (encoding->rex & X86_REX_W ? WIDE : 0) |
                       (encoding->operand_override ? NARROW : 0) |
                       (encoding->repeat ? REPEATED : 0);
    for (size_t i = 0; i < ARRAY_SIZE(rare_forms); i++)
        if (x86_in_map(encoding, rare_forms[i].map, rare_forms[i].first, rare_forms[i].last) &&
            !(rare_forms[i].prefixes & ~present))
            return true;
    if (x86_is(encoding, 0, 0xff)) /* far and 16-bit jumps and calls */
        return encoding->reg == 3 || encoding->reg == 5 ||
               (encoding->operand_override && (encoding->reg == 2 || encoding->reg == 4));
    /* monitor, mwait and AMD's virtual machines, whose operands are implicit */
    return x86_is(encoding, 1, 0x01) && encoding->mod == 3 &&
           (encoding->reg == 3 || (encoding->reg == 1 && encoding->rm < 2));
}

static bool spell(struct disassembler *disassembler, const struct encoded *encoded, bool is_64,
                  bool intel, struct text *out)
{
    struct x86_encoding encoding;
    struct x86_instruction instruction;
    if (!x86_scan(encoded->bytes, encoded->length, is_64, &encoding) ||
        is_left_to_objdump(&encoding) ||
        !(x86_read_with_capstone(disassembler, &encoding, &instruction) ||
          x86_read_with_zydis(&encoding, &instruction)))
        return false;
    x86_respell(&encoding, intel, &instruction);
    x86_print(&encoding, &instruction, intel, out);
    return true;
}

/* Most instructions are moves and sums, which this tells at a glance. */
static bool may_branch(const struct x86_encoding *encoding)
{
    return encoding->map || (encoding->opcode >= 0x70 && (encoding->opcode & 0xf0) != 0x80);
}

/* Defines instructions_32 and instructions_64, which differ only in the processor's mode. */
#define DEFINE_INSTRUCTIONS(bits, machine)                                                         \
    static unsigned measure_##bits(const struct code *code, bool big_endian UNUSED)                \
    {                                                                                              \
        struct x86_encoding encoding;                                                              \
        return x86_scan(code->bytes, code->size, bits == 64, &encoding) ? encoding.length : 0;     \
    }                                                                                              \
    static void classify_##bits(const struct encoded *encoded, struct instruction *instruction)    \
    {                                                                                              \
        struct x86_encoding encoding;                                                              \
        if (x86_scan(encoded->bytes, encoded->length, bits == 64, &encoding))                      \
            x86_classify(&encoding, instruction);                                                  \
    }                                                                                              \
    static unsigned measure_and_classify_##bits(const struct code *code,                           \
                                                struct instruction *instruction)                   \
    {                                                                                              \
        struct x86_encoding encoding;                                                              \
        if (!x86_scan(code->bytes, code->size, bits == 64, &encoding))                             \
            return 0;                                                                              \
        if (encoding.rip_relative || may_branch(&encoding))                                        \
            x86_classify(&encoding, instruction);                                                  \
        return encoding.length;                                                                    \
    }                                                                                              \
    static struct stack_effect stack_effect_##bits(const struct encoded *encoded)                  \
    {                                                                                              \
        struct x86_encoding encoding;                                                              \
        x86_scan(encoded->bytes, encoded->length, bits == 64, &encoding);                          \
        return x86_stack_effect(&encoding);                                                        \
    }                                                                                              \
    static void look_back_##bits(const struct encoded *encoded, size_t before,                     \
                                 struct code_step *step)                                           \
    {                                                                                              \
        struct x86_encoding encoding;                                                              \
        x86_scan(encoded->bytes, encoded->length, bits == 64, &encoding);                          \
        if (step->flow == FLOW_JUMP && x86_jumps_to_case(&encoding, before))                       \
            step->destination = TO_CASE;                                                           \
        else if (step->flow == FLOW_JUMP)                                                          \
            step->target = x86_jump_table(&encoding);                                              \
    }                                                                                              \
    static bool spell_##bits(struct disassembler *disassembler, const struct encoded *encoded,     \
                             bool intel, struct text *out)                                         \
    {                                                                                              \
        return spell(disassembler, encoded, bits == 64, intel, out);                               \
    }                                                                                              \
    static const struct arch_instructions instructions_##bits = {                                  \
        .comment_mark = "#",                                                                       \
        .objdump_machine = machine,                                                                \
        .always_little_endian = true,                                                              \
        .capstone_arch = CS_ARCH_X86,                                                              \
        .capstone_mode = CS_MODE_##bits,                                                           \
        .measure = measure_##bits,                                                                 \
        .classify = classify_##bits,                                                               \
        .stack_effect = stack_effect_##bits,                                                       \
        .measure_and_classify = measure_and_classify_##bits,                                       \
        .may_begin_call = x86_may_begin_call,                                                      \
        .skip_inner = (bits) == 64 ? x86_skip_inner : NULL,                                        \
        .look_back = look_back_##bits,                                                             \
        .spell = spell_##bits,                                                                     \
    }

DEFINE_INSTRUCTIONS(64, "i386:x86-64");
DEFINE_INSTRUCTIONS(32, "i386");

const struct arch arch_x86_64 = {
    .name = "x86-64",
    .elf_machine = EM_X86_64,
    .word_size = 8,
    .register_names = register_names,
    .register_name_count = ARRAY_SIZE(register_names),
    .compat = &arch_i386,
    .unwinding = &unwinding_64,
    .instructions = &instructions_64,
};

const struct arch arch_i386 = {
    .name = "i386",
    .elf_machine = EM_386,
    .word_size = 4,
    .register_names = register_names,
    .register_name_count = ARRAY_SIZE(register_names),
    .unwinding = &unwinding_32,
    .instructions = &instructions_32,
};
