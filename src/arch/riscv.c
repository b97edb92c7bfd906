/* 64-bit RISC-V. */
#include "arch/known_registers.h"

#include <elf.h>

static const char *const register_names[] = {
    "pc", "ra", "sp", "gp", "tp",  "t0",  "t1", "t2", "s0", "s1", "a0",
    "a1", "a2", "a3", "a4", "a5",  "a6",  "a7", "s2", "s3", "s4", "s5",
    "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
};

/* perf puts the program counter in the place of the zero register. */
static const uint8_t perf_registers[] = {UNWIND_NO_REGISTER,
                                         1,
                                         2,
                                         3,
                                         4,
                                         5,
                                         6,
                                         7,
                                         8,
                                         9,
                                         10,
                                         11,
                                         12,
                                         13,
                                         14,
                                         15,
                                         16,
                                         17,
                                         18,
                                         19,
                                         20,
                                         21,
                                         22,
                                         23,
                                         24,
                                         25,
                                         26,
                                         27,
                                         28,
                                         29,
                                         30,
                                         31};

static const struct arch_unwinding unwinding = {
    .perf_registers = perf_registers,
    .register_count = ARRAY_SIZE(perf_registers),
    .perf_pc = 0,
    .sp = 2,
    .fp = 8,
    .link = 1,
    .frame_layout = FRAME_RECORD_BELOW,
};

enum major_opcode {
    LOAD = 0x03,
    LOAD_FLOAT = 0x07,
    OPERATE_IMMEDIATE = 0x13,
    AUIPC = 0x17,
    STORE = 0x23,
    STORE_FLOAT = 0x27,
    BRANCH = 0x63,
    JALR = 0x67,
    JAL = 0x6f,
    SYSTEM = 0x73,
};
enum { RETURN_ADDRESS = 1 };
static const uint32_t caller_saved = 0xf003fce2;

static unsigned measure(const struct code *code, bool big_endian UNUSED)
{
    return (code->bytes[0] & 3) != 3 ? 2 : (code->bytes[0] & 0x1c) != 0x1c ? 4 : 0;
}

/* Gathers an offset whose bits lie in WORD from bit TOP down. PLACES says where each belongs, the
 * sign first; -1 skips a bit and 0 ends the list. */
static uint64_t scattered(uint32_t word, unsigned top, const int8_t *places)
{
    uint64_t offset = 0;
    for (unsigned i = 0; places[i]; i++)
        if (places[i] > 0)
            offset |= (uint64_t)bit_field(word, top - i, 1) << places[i];
    return sign_extend(offset, places[0] + 1);
}

static enum flow register_jump(unsigned link, unsigned base)
{
    return link ? FLOW_CALL : base == RETURN_ADDRESS ? FLOW_RETURN : FLOW_JUMP;
}

static void classify_compressed(uint32_t word, struct instruction *instruction)
{
    static const int8_t jump[] = {11, 4, 9, 8, 10, 6, 7, 3, 2, 1, 5, 0};
    static const int8_t branch[] = {8, 4, 3, -1, -1, -1, 7, 6, 2, 1, 5, 0};
    if ((word & 0xe003) == 0xa001)
        set_branch(instruction, FLOW_JUMP, false, scattered(word, 12, jump));
    else if ((word & 0xc003) == 0xc001)
        set_branch(instruction, FLOW_JUMP, true, scattered(word, 12, branch));
    else if ((word & 0xe07f) == 0x8002 && bit_field(word, 7, 5))
        instruction->flow = register_jump(bit_field(word, 12, 1), bit_field(word, 7, 5));
}

static void classify(const struct encoded *encoded, struct instruction *instruction)
{
    uint32_t word = read_number(encoded->bytes, encoded->length, false);
    unsigned link = bit_field(word, 7, 5);
    if (encoded->length == 2) {
        classify_compressed(word, instruction);
    } else if ((word & 0x7f) == JAL) {
        uint32_t offset = word >> 31 << 20 | bit_field(word, 12, 8) << 12 |
                          bit_field(word, 20, 1) << 11 | bit_field(word, 21, 10) << 1;
        set_branch(instruction, link ? FLOW_CALL : FLOW_JUMP, false, sign_extend(offset, 21));
    } else if ((word & 0x7f) == BRANCH) {
        uint32_t offset = word >> 31 << 12 | bit_field(word, 7, 1) << 11 |
                          bit_field(word, 25, 6) << 5 | bit_field(word, 8, 4) << 1;
        set_branch(instruction, FLOW_JUMP, true, sign_extend(offset, 13));
    } else if ((word & 0x7f) == JALR) {
        instruction->flow = register_jump(link, bit_field(word, 15, 5));
    }
}

/* A far call is auipc and jalr, and a switch adds an entry to its table's address. */
static void look_back(const struct encoded *encoded, size_t before, struct code_step *step)
{
    uint32_t word = read_number(encoded->bytes, encoded->length, false);
    uint32_t last = word_before(encoded, before, 4);
    unsigned base = bit_field(word, encoded->length == 2 ? 7 : 15, 5);
    if (encoded->length == 4 && (last & 0xfff) == (base << 7 | AUIPC)) {
        step->destination = TO_ADDRESS;
        step->target =
            encoded->address - 4 + sign_extend(last & ~0xfffU, 32) + sign_extend(word >> 20, 12);
    } else if (step->flow == FLOW_JUMP && ((last >> 16 & 0xff83) == (0x9002 | base << 7) ||
                                           (last & 0xfe007fff) == (0x33 | base << 7))) {
        step->destination = TO_CASE;
    }
}

/* Errs on the side of too many. */
static uint32_t written_registers(const struct encoded *encoded, uint32_t word)
{
    uint32_t result = 1U << bit_field(word, 7, 5);
    unsigned opcode = word & 0x7f;
    if (encoded->length == 4)
        return opcode == SYSTEM ? caller_saved | result
               : opcode == STORE || opcode == STORE_FLOAT || opcode == BRANCH ? 0
                                                                              : result;
    if (word >> 13 > 4) /* stores and branches */
        return 0;
    if ((word & 3) == 0)
        return 0x100U << bit_field(word, 2, 3);
    return (word & 0xe003) == 0x8001 ? 0x100U << bit_field(word, 7, 3) : result;
}

static struct stack_effect stack_effect(const struct encoded *encoded)
{
    uint32_t written =
        written_registers(encoded, read_number(encoded->bytes, encoded->length, false));
    bool is_system_call = (encoded->bytes[0] & 0x7f) == SYSTEM;
    return (struct stack_effect){
        .is_opaque = !is_system_call && written & (1U << unwinding.sp | 1U << unwinding.link)};
}

static void track(const struct encoded *encoded, const struct instruction *instruction,
                  struct known_registers *known)
{
    uint32_t word = read_number(encoded->bytes, encoded->length, false);
    unsigned opcode = word & 0x7f, result = bit_field(word, 7, 5), base = bit_field(word, 15, 5);
    unsigned width = bit_field(word, 12, 3);
    bool is_scalar = width >= 1 && width <= 4;
    uint64_t offset = sign_extend(word >> 20, 12), sum;
    if (opcode == AUIPC && result) {
        known_set(known, result, KNOWN_PAGE, encoded->address + sign_extend(word & ~0xfffU, 32));
        return;
    }
    if (opcode == OPERATE_IMMEDIATE && width == 0 && result &&
        known_refer(known, base, offset, TARGET_IMPLIED, &sum)) {
        known_set(known, result, KNOWN_ADDRESS, sum);
        return;
    }
    if (opcode == LOAD || (opcode == LOAD_FLOAT && is_scalar) || opcode == JALR)
        known_refer(known, base, offset, opcode == JALR ? TARGET_FAR : TARGET_IMPLIED, NULL);
    else if (opcode == STORE || (opcode == STORE_FLOAT && is_scalar))
        known_refer(known, base, (offset & ~31ULL) | result, TARGET_IMPLIED, NULL);
    known_forget(known, written_registers(encoded, word) |
                            (instruction->flow == FLOW_CALL ? caller_saved : 0));
}

static const struct arch_instructions instructions = {
    .comment_mark = "#",
    .objdump_machine = "riscv:rv64",
    .decimal_from = "",
    .word_directive = ".word",
    .always_little_endian = true,
    .tight_commas = true,
#if CS_API_MAJOR >= 5
    .capstone_arch = CS_ARCH_RISCV,
    .capstone_mode = CS_MODE_RISCV64 | CS_MODE_RISCVC,
#else
    .needs_objdump = true,
#endif
    .measure = measure,
    .classify = classify,
    .stack_effect = stack_effect,
    .look_back = look_back,
    .track = track,
};

const struct arch arch_riscv64 = {
    .name = "riscv64",
    .elf_machine = EM_RISCV,
    .word_size = 8,
    .register_names = register_names,
    .register_name_count = ARRAY_SIZE(register_names),
    .unwinding = &unwinding,
    .instructions = &instructions,
};
