/* 64-bit Arm. */
#include "arch/known_registers.h"

#include <elf.h>

static const char *const register_names[] = {
    "x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",        "x10", "x11",
    "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",       "x22", "x23",
    "x24", "x25", "x26", "x27", "x28", "x29", "lr",  "sp",  "pc",  [46] = "vg",
};

static const uint8_t perf_registers[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                         11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                         22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

static const struct arch_unwinding unwinding = {
    .perf_registers = perf_registers,
    .register_count = ARRAY_SIZE(perf_registers),
    .perf_pc = 32,
    .sp = 31,
    .fp = 29,
    .link = 30,
    .frame_layout = FRAME_RECORD_ABOVE,
    .signed_address_sizes = (const uint8_t[]){52, 48, 47, 42, 39, 36, 0},
};

enum { CALLER_SAVED = 0x4007ffff, ZERO_REGISTER = 31 };

static unsigned measure(const struct code *code UNUSED, bool big_endian UNUSED)
{
    return 4;
}

static void classify(const struct encoded *encoded, struct instruction *instruction)
{
    uint32_t word = read_number(encoded->bytes, 4, false);
    uint64_t near = sign_extend(bit_field(word, 5, 19), 19) << 2;
    if ((word & 0x7c000000) == 0x14000000) { /* b, bl */
        set_branch(instruction, word >> 31 ? FLOW_CALL : FLOW_JUMP, false,
                   sign_extend(word, 26) << 2);
    } else if (word >> 24 == 0x54 || (word & 0x7e000000) == 0x34000000) { /* b.cond, cbz */
        set_branch(instruction, FLOW_JUMP, true, near);
    } else if ((word & 0x7e000000) == 0x36000000) { /* tbz */
        set_branch(instruction, FLOW_JUMP, true, sign_extend(word >> 5, 14) << 2);
    } else if ((word & 0xfe1f0000) == 0xd61f0000) { /* br, blr, ret and their signed forms */
        unsigned kind = bit_field(word, 21, 3);
        instruction->flow = kind == 0 ? FLOW_JUMP : kind == 1 ? FLOW_CALL : FLOW_RETURN;
    } else if ((word & 0x9f000000) == 0x90000000) { /* adrp */
        set_target(instruction, TARGET_PAGE,
                   (encoded->address & ~0xfffULL) + ((near | bit_field(word, 29, 2)) << 12));
    } else if ((word & 0x9f000000) == 0x10000000) { /* adr */
        set_target(instruction, TARGET_OPERAND, encoded->address + near + bit_field(word, 29, 2));
    } else if ((word & 0x3b000000) == 0x18000000) { /* ldr of a literal */
        set_target(instruction, TARGET_OPERAND, encoded->address + near);
    }
}

/* A switch adds an entry of its table to an address. */
static void look_back(const struct encoded *encoded, size_t before, struct code_step *step)
{
    uint32_t word = read_number(encoded->bytes, 4, false), add = word_before(encoded, before, 4);
    if (step->flow == FLOW_JUMP && add >> 24 == 0x8b &&
        bit_field(add, 0, 5) == bit_field(word, 5, 5))
        step->destination = TO_CASE;
}

static struct stack_effect access_effect(uint32_t word)
{
    enum { AFTER = 1, BEFORE = 3 };
    bool is_pair = (word & 0x3a000000) == 0x28000000, is_vector = word >> 26 & 1;
    unsigned size = word >> 30, indexing = 0;
    int32_t offset;
    if (is_pair) {
        indexing = bit_field(word, 23, 2);
        offset = (int32_t)(sign_extend(word >> 15, 7) << (is_vector ? 2 + size : 2 + size / 2));
    } else if ((word & 0x3b200000) == 0x38000000) {
        indexing = bit_field(word, 10, 2);
        offset = (int32_t)sign_extend(word >> 12, 9);
    } else if ((word & 0x3b000000) == 0x39000000) {
        offset = (int32_t)(bit_field(word, 10, 12) << size);
    } else {
        return (struct stack_effect){0};
    }
    uint8_t count = is_vector || size != (is_pair ? 2 : 3) ? 0 : 1 + is_pair;
    bool loads = word >> 22 & 1;
    return (struct stack_effect){.sp_before = indexing == BEFORE ? offset : 0,
                                 .saved = loads ? 0 : count,
                                 .restored = loads ? count : 0,
                                 .registers = {bit_field(word, 0, 5), bit_field(word, 10, 5)},
                                 .offset = indexing & 1 ? 0 : offset,
                                 .sp_after = indexing == AFTER ? offset : 0};
}

static struct stack_effect stack_effect(const struct encoded *encoded)
{
    uint32_t word = read_number(encoded->bytes, 4, false);
    unsigned result = bit_field(word, 0, 5), base = bit_field(word, 5, 5);
    if ((word & 0xbf800000) == 0x91000000) { /* add, sub */
        int32_t amount = (int32_t)bit_field(word, 10, 12) << (word >> 22 & 1 ? 12 : 0);
        amount = word >> 30 & 1 ? -amount : amount;
        if (result == unwinding.sp)
            return (struct stack_effect){base == unwinding.sp   ? SP_KEPT
                                         : base == unwinding.fp ? SP_FROM_FP
                                                                : SP_LOST,
                                         .sp_before = amount};
        return (struct stack_effect){.sets_fp = result == unwinding.fp && base == unwinding.sp,
                                     .offset = amount};
    }
    if (((word & 0xbfe00000) == 0x8b200000 || (word & 0xff800000) == 0x92000000) &&
        result == unwinding.sp) /* add or sub of a register, and */
        return (struct stack_effect){SP_LOST};
    if ((word & 0xffe0001f) == 0xaa00001e || (word & 0xffe00000) == 0xd4200000) /* mov lr, brk */
        return (struct stack_effect){.is_opaque = true};
    return base == unwinding.sp ? access_effect(word) : (struct stack_effect){0};
}

/* Errs on the side of too many. */
static uint32_t written_registers(uint32_t word, const struct instruction *instruction)
{
    const char *name = instruction->mnemonic, *operands = instruction->operands;
    if (instruction->flow != FLOW_NEXT)
        return instruction->flow == FLOW_CALL ? CALLER_SAVED : 0;
    if (starts_with(name, "svc") || starts_with(name, "hvc") || starts_with(name, "smc"))
        return CALLER_SAVED;
    uint32_t first = 1U << bit_field(word, 0, 5);
    bool names_integer = *operands == 'x' || *operands == 'w';
    if (!strchr(operands, '['))
        return names_integer && !is_one_of(name, "ccmp ccmn") ? first : 0;
    uint32_t base =
        strchr(operands, '!') || strstr(operands, "],") ? 1U << bit_field(word, 5, 5) : 0;
    if (!names_integer || is_one_of(name, "str strb strh stur sturb sturh stp stnp stlr"))
        return base;
    if (starts_with(name, "ldr") || starts_with(name, "ldur"))
        return base | first;
    if (starts_with(name, "ldp"))
        return base | first | 1U << bit_field(word, 10, 5);
    return base | first | 1U << bit_field(word, 10, 5) | 3U << bit_field(word, 16, 5);
}

static void track(const struct encoded *encoded, const struct instruction *instruction,
                  struct known_registers *known)
{
    uint32_t word = read_number(encoded->bytes, 4, false);
    unsigned result = bit_field(word, 0, 5), base = bit_field(word, 5, 5);
    uint64_t offset = bit_field(word, 10, 12), sum;
    if (instruction->role == TARGET_PAGE && result != ZERO_REGISTER) {
        known_set(known, result, KNOWN_PAGE, instruction->target);
        return;
    }
    if ((word & 0xffc00000) == 0x91000000 && result != ZERO_REGISTER &&
        known_refer(known, base, offset, TARGET_IMPLIED, &sum)) { /* add */
        known_set(known, result, KNOWN_ADDRESS, sum);
        return;
    }
    if ((word & 0x3b000000) == 0x39000000) { /* a load or store with a scaled offset */
        bool is_quad = (word & 0x04800000) == 0x04800000;
        known_refer(known, base, offset << (is_quad ? 4 : word >> 30), TARGET_IMPLIED, NULL);
    }
    known_forget(known, written_registers(word, instruction));
}

/* Capstone gives a number for the hints that are newer than itself, such as paciasp, and takes
 * newer processor flags for registers. */
static bool misread(const struct encoded *encoded, const char *mnemonic)
{
    return !strcmp(mnemonic, "hint") ||
           (is_one_of(mnemonic, "mrs msr") && !(encoded->bytes[2] & 0x10));
}

static const struct arch_instructions instructions = {
    .comment_mark = "//",
    .objdump_machine = "aarch64",
    .decimal_from = "[",
    .word_directive = ".word",
    .always_little_endian = true,
    .capstone_arch = CS_ARCH_ARM64,
    .measure = measure,
    .classify = classify,
    .stack_effect = stack_effect,
    .look_back = look_back,
    .misread = misread,
    .track = track,
};

const struct arch arch_arm64 = {
    .name = "arm64",
    .elf_machine = EM_AARCH64,
    .word_size = 8,
    .register_names = register_names,
    .register_name_count = ARRAY_SIZE(register_names),
    .compat = &arch_arm,
    .unwinding = &unwinding,
    .instructions = &instructions,
};
