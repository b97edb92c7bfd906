/* IBM Z. */
#include "arch/backend.h"

#include <elf.h>

static const char *const register_names[] = {
    "R0",  "R1",  "R2",   "R3",   "R4",   "R5",   "R6",   "R7",   "R8",   "R9",  "R10", "R11",
    "R12", "R13", "R14",  "R15",  "FP0",  "FP1",  "FP2",  "FP3",  "FP4",  "FP5", "FP6", "FP7",
    "FP8", "FP9", "FP10", "FP11", "FP12", "FP13", "FP14", "FP15", "MASK", "PC",
};

/* Leaf functions park general registers in floating-point ones, which DWARF numbers in the order
 * 0, 2, 4, 6, 1, 3, 5, 7, 8, 10... */
static const uint8_t perf_registers[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                         11, 12, 13, 14, 15, 16, 18, 20, 22, 17, 19,
                                         21, 23, 24, 26, 28, 30, 25, 27, 29, 31};

static const struct arch_unwinding unwinding = {
    .perf_registers = perf_registers,
    .register_count = ARRAY_SIZE(perf_registers),
    .perf_pc = 33,
    .sp = 15,
    .fp = 11,
    .link = 14,
    .call_frame_gap = 160,
    .frame_layout = FRAME_UNKNOWN, /* the back chain is optional */
};

enum { NEVER = 0, ALWAYS = 15, RETURN_REGISTER = 14 };

static unsigned measure(const struct code *code, bool big_endian UNUSED)
{
    return (const uint8_t[]){2, 4, 4, 6}[code->bytes[0] >> 6];
}

/* The formats A7 and C0, with the rest of the opcode in the second byte's lower half. */
static void classify_relative(unsigned mask, unsigned variant, uint64_t distance,
                              struct instruction *instruction)
{
    if (variant == 4 && mask == NEVER)
        set_target(instruction, TARGET_OPERAND, instruction->address + distance);
    else if (variant == 4) /* brc, brcl */
        set_branch(instruction, FLOW_JUMP, mask != ALWAYS, distance);
    else if (variant == 5) /* bras, brasl */
        set_branch(instruction, FLOW_CALL, false, distance);
}

static void classify(const struct encoded *encoded, struct instruction *instruction)
{
    const uint8_t *bytes = encoded->bytes;
    unsigned opcode = bytes[0], mask = bytes[1] >> 4, low = bytes[1] & 15;
    uint8_t last = bytes[encoded->length - 1];
    uint64_t near = encoded->length > 2 ? sign_extend(read_number(bytes + 2, 2, true), 16) * 2 : 0;
    uint64_t far = encoded->length > 4 ? sign_extend(read_number(bytes + 2, 4, true), 32) * 2 : 0;

    if (opcode == 0x07 && mask != NEVER && low) /* bcr */
        set_flow(instruction, low == RETURN_REGISTER ? FLOW_RETURN : FLOW_JUMP, mask != ALWAYS);
    else if ((opcode == 0x47 || (opcode == 0xe3 && last == 0x47)) && mask != NEVER) /* bc, bic */
        set_flow(instruction, FLOW_JUMP, mask != ALWAYS);
    else if (((opcode == 0x05 || opcode == 0x0d) && low) || opcode == 0x45 || opcode == 0x4d)
        set_flow(instruction, FLOW_CALL, false); /* balr, basr, bal, bas */
    else if ((opcode == 0x06 && low) || opcode == 0x46 || opcode == 0x86 || opcode == 0x87 ||
             (opcode == 0xec && last && strchr("\xe4\xe5\xf6\xf7\xfc\xfd\xfe\xff", last)))
        set_flow(instruction, FLOW_JUMP, true); /* count or compare, and branch */
    else if (opcode == 0x84 || opcode == 0x85 || (opcode == 0xa7 && (low == 6 || low == 7)) ||
             (opcode == 0xec && last && strchr("\x44\x45\x64\x65\x76\x77\x7c\x7d\x7e\x7f", last)))
        set_branch(instruction, FLOW_JUMP, true, near); /* the same, relative */
    else if (opcode == 0xcc && low == 6)                /* brcth */
        set_branch(instruction, FLOW_JUMP, true, far);
    else if ((opcode == 0xc0 && low == 0) || opcode == 0xc4 || opcode == 0xc6)
        set_target(instruction, TARGET_OPERAND, encoded->address + far); /* larl, lgrl, strl... */
    else if (opcode == 0xa7 || opcode == 0xc0)
        classify_relative(mask, low, opcode == 0xa7 ? near : far, instruction);
}

static struct stack_effect stack_effect(const struct encoded *encoded)
{
    const uint8_t *bytes = encoded->bytes;
    uint8_t last = bytes[encoded->length - 1];
    unsigned first = bytes[1] >> 4;
    if (bytes[0] == 0xeb && last == 0x04) /* lmg */
        first = bytes[1] & 15;
    else if ((bytes[0] == 0xb9 && bytes[1] == 0x04) || (bytes[0] == 0xb3 && bytes[1] == 0xcd))
        first = last >> 4; /* lgr, lgdr */
    else if (bytes[0] != 0x41 && !(bytes[0] == 0xa7 && (bytes[1] & 15) == 0xb) &&
             !(bytes[0] == 0xe3 && (last == 0x04 || last == 0x71))) /* la, aghi, lg, lay */
        first = 0;
    return (struct stack_effect){.is_opaque = first >= RETURN_REGISTER};
}

static const struct arch_instructions instructions = {
    .comment_mark = "#",
    .objdump_machine = "s390:64-bit",
    .decimal_from = "",
    .word_directive = ".long",
    .tight_commas = true,
    .capstone_arch = CS_ARCH_SYSZ,
    .measure = measure,
    .classify = classify,
    .stack_effect = stack_effect,
};

const struct arch arch_s390x = {
    .name = "s390x",
    .elf_machine = EM_S390,
    .word_size = 8,
    .register_names = register_names,
    .register_name_count = ARRAY_SIZE(register_names),
    .unwinding = &unwinding,
    .instructions = &instructions,
};
