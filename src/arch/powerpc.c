/* 64-bit Power, in either byte order. */
#include "arch/backend.h"

#include <elf.h>

static const char *const register_names[] = {
    "r0",    "r1",   "r2",    "r3",   "r4",      "r5",    "r6",    "r7",    "r8",    "r9",
    "r10",   "r11",  "r12",   "r13",  "r14",     "r15",   "r16",   "r17",   "r18",   "r19",
    "r20",   "r21",  "r22",   "r23",  "r24",     "r25",   "r26",   "r27",   "r28",   "r29",
    "r30",   "r31",  "nip",   "msr",  "orig_r3", "ctr",   "link",  "xer",   "ccr",   "softe",
    "trap",  "dar",  "dsisr", "sier", "mmcra",   "mmcr0", "mmcr1", "mmcr2", "mmcr3", "sier2",
    "sier3", "pmc1", "pmc2",  "pmc3", "pmc4",    "pmc5",  "pmc6",  "sdar",  "siar",
};

static const uint8_t perf_registers[] = {
    0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
    11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
    22, 23, 24, 25, 26, 27, 28, 29, 30, 31, [UNWIND_FAR_LINK] = 36};

static const struct arch_unwinding unwinding = {
    .perf_registers = perf_registers,
    .register_count = ARRAY_SIZE(perf_registers),
    .perf_pc = 32,
    .sp = 1,
    .fp = 31,
    .link = UNWIND_FAR_LINK,
    .far_link_dwarf = 65,
    .frame_layout = FRAME_BACK_CHAIN,
};

/* Primary opcodes. */
enum { ILLEGAL = 0, PREFIX = 1, BRANCH_CONDITIONAL = 16, BRANCH = 18, BRANCH_TO_REGISTER = 19 };

static unsigned measure(const struct code *code, bool big_endian)
{
    if (code->size < 4)
        return 0;
    unsigned opcode = read_number(code->bytes, 4, big_endian) >> 26;
    return opcode == ILLEGAL ? 0 : opcode == PREFIX ? 8 : 4;
}

static void classify(const struct encoded *encoded, struct instruction *instruction)
{
    uint32_t word = read_number(encoded->bytes, 4, encoded->big_endian);
    unsigned opcode = word >> 26, extended = bit_field(word, 1, 10);
    bool conditional = opcode != BRANCH && (bit_field(word, 21, 5) & 0x14) != 0x14;
    enum flow flow = word & 1 ? FLOW_CALL : FLOW_JUMP;
    if (opcode == BRANCH || opcode == BRANCH_CONDITIONAL) {
        uint64_t distance = sign_extend(word & ~3U, opcode == BRANCH ? 26 : 16);
        set_branch(instruction, flow, conditional,
                   word & 2 ? distance - encoded->address : distance);
    } else if (opcode == BRANCH_TO_REGISTER && extended == 16) { /* bclr */
        set_flow(instruction, word & 1 ? FLOW_CALL : FLOW_RETURN, conditional);
    } else if (opcode == BRANCH_TO_REGISTER && (extended == 528 || extended == 560)) {
        set_flow(instruction, flow, conditional);                       /* bcctr, bctar */
    } else if (opcode == PREFIX && (word & 0x01100000) == 0x00100000) { /* pc-relative */
        uint64_t low = read_number(encoded->bytes + 4, 4, encoded->big_endian) & 0xffff;
        set_target(instruction, TARGET_IMPLIED,
                   encoded->address +
                       sign_extend((uint64_t)bit_field(word, 0, 18) << 16 | low, 34));
    }
}

/* A switch is add, mtctr and bctr. */
static void look_back(const struct encoded *encoded, size_t before, struct code_step *step)
{
    uint32_t move = word_before(encoded, before, 4), add = word_before(encoded, before, 8);
    if (step->flow == FLOW_JUMP && (move & 0xfc1fffff) == 0x7c0903a6 &&
        (add & 0xfc0007ff) == 0x7c000214 && bit_field(add, 21, 5) == bit_field(move, 21, 5))
        step->destination = TO_CASE;
}

static struct stack_effect stack_effect(const struct encoded *encoded)
{
    uint32_t word = read_number(encoded->bytes, 4, encoded->big_endian);
    return (struct stack_effect){.is_opaque = (word & 0xfc1fffff) == 0x7c0803a6 || /* mtlr */
                                              (word & 0xfc1f0003) == 0xf8010001 || /* stdu to r1 */
                                              (word & 0xfc1f07ff) == 0x7c01016a || /* stdux */
                                              (word & 0xffe00000) == 0x38200000 || /* addi r1 */
                                              (word & 0xffe00000) == 0xe8200000};  /* ld r1 */
}

/* Capstone drops the condition of a branch that also counts, and knows other chips' vectors. */
static bool misread(const struct encoded *encoded, const char *mnemonic)
{
    uint32_t word = read_number(encoded->bytes, 4, encoded->big_endian);
    unsigned opcode = word >> 26, options = bit_field(word, 21, 5);
    if ((opcode == BRANCH_CONDITIONAL || opcode == BRANCH_TO_REGISTER) && mnemonic[0] == 'b')
        return !(options & 4) && !((options == 16 || options == 18) && !bit_field(word, 16, 5));
    return starts_with(mnemonic, "ev") || starts_with(mnemonic, "ef") ||
           starts_with(mnemonic, "qv") || starts_with(mnemonic, "cntlz.") ||
           starts_with(mnemonic, "tlb");
}

/* Capstone 4 prints the signed immediates of addi, li, cmpdi and their kin without their sign. */
static bool spell(struct disassembler *disassembler, const struct encoded *encoded,
                  bool intel UNUSED, struct text *out)
{
    enum { SIGNED_OPCODES = 0xf98c };
    uint32_t word = read_number(encoded->bytes, 4, encoded->big_endian);
    if (!spell_with_capstone(disassembler, encoded, out))
        return false;
    const char *comma = strrchr(text_string(out), ',');
    if (comma && (uint64_t)SIGNED_OPCODES >> (word >> 26) & 1) {
        out->length = comma - out->bytes;
        text_printf(out, ",%d", (int16_t)word);
    }
    return true;
}

static const struct arch_instructions instructions = {
    .comment_mark = "#",
    .objdump_machine = "powerpc:common64",
    .decimal_from = "",
    .word_directive = ".long",
    .tight_commas = true,
    .capstone_arch = CS_ARCH_PPC,
    .capstone_mode = CS_MODE_64,
    .measure = measure,
    .classify = classify,
    .stack_effect = stack_effect,
    .look_back = look_back,
    .misread = misread,
    .spell = spell,
};

const struct arch arch_ppc64 = {
    .name = "ppc64",
    .elf_machine = EM_PPC64,
    .word_size = 8,
    .register_names = register_names,
    .register_name_count = ARRAY_SIZE(register_names),
    .unwinding = &unwinding,
    .instructions = &instructions,
};
