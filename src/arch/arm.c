/* 32-bit Arm, with Thumb. */
#include "arch/known_registers.h"

#include <ctype.h>
#include <elf.h>

static const char *const register_names[] = {
    "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "fp", "ip", "sp", "lr", "pc",
};

static const uint8_t perf_registers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

static const struct arch_unwinding unwinding = {
    .perf_registers = perf_registers,
    .register_count = ARRAY_SIZE(perf_registers),
    .perf_pc = 15,
    .sp = 13,
    .fp = 11,
    .thumb_fp = 7,
    .link = 14,
    .frame_layout = FRAME_UNKNOWN, /* each compiler has its own */
    .not_address_bits = 1,
};

enum { ALWAYS = 14, PC = 15, CALLER_SAVED = 0x500f };

static const char conditions[] = "eq ne cs hs cc lo mi pl vs vc hi ls ge lt gt le";

static unsigned measure(const struct code *code, bool big_endian UNUSED)
{
    return code->mode == CODE_THUMB && (code->size < 2 || code->bytes[1] < 0xe8) ? 2 : 4;
}

static void classify_wide_thumb(uint32_t first, uint32_t second, struct instruction *instruction)
{
    if ((first & 0xf800) != 0xf000 || !(second & 0x8000))
        return;
    uint32_t sign = first >> 10 & 1, j1 = second >> 13 & 1, j2 = second >> 11 & 1;
    uint32_t low = bit_field(second, 0, 11) << 1;
    if (second & 0x5000) { /* b.w, blx, bl */
        uint32_t offset = sign << 24 | (j1 == sign) << 23 | (j2 == sign) << 22 |
                          bit_field(first, 0, 10) << 12 | low;
        set_branch(instruction, second & 0x4000 ? FLOW_CALL : FLOW_JUMP, false,
                   4 + sign_extend(offset, 25));
        instruction->target &= second & 0x1000 ? ~0ULL : ~3ULL;
    } else if (bit_field(first, 6, 4) < ALWAYS) {
        uint32_t offset = sign << 20 | j2 << 19 | j1 << 18 | bit_field(first, 0, 6) << 12 | low;
        set_branch(instruction, FLOW_JUMP, true, 4 + sign_extend(offset, 21));
    }
}

static void classify_thumb(uint32_t half, struct instruction *instruction)
{
    if ((half & 0xff00) == 0x4700) /* blx, bx */
        instruction->flow = half & 0x80 ? FLOW_CALL : half == 0x4770 ? FLOW_RETURN : FLOW_JUMP;
    else if ((half & 0xf800) == 0xe000)
        set_branch(instruction, FLOW_JUMP, false, 4 + (sign_extend(half, 11) << 1));
    else if ((half & 0xf000) == 0xd000 && bit_field(half, 8, 4) < ALWAYS)
        set_branch(instruction, FLOW_JUMP, true, 4 + (sign_extend(half, 8) << 1));
}

/* A return that pops pc is left to stack_effect. */
static void classify_bytes(const struct encoded *encoded, struct instruction *instruction)
{
    uint32_t word = read_number(encoded->bytes, encoded->length, false);
    bool conditional = word >> 28 < ALWAYS, to_thumb = word >> 28 > ALWAYS, links = word >> 24 & 1;
    if (encoded->length == 2)
        classify_thumb(word, instruction);
    else if (encoded->thumb)
        classify_wide_thumb(word & 0xffff, word >> 16, instruction);
    else if ((word & 0x0e000000) == 0x0a000000) /* b, bl, blx */
        set_branch(instruction, links || to_thumb ? FLOW_CALL : FLOW_JUMP, conditional,
                   8 + (sign_extend(word, 24) << 2) + (to_thumb && links ? 2 : 0));
    else if ((word & 0x0fffffd0) == 0x012fff10) /* blx, bx */
        set_flow(instruction,
                 word & 0x20                     ? FLOW_CALL
                 : (word & 15) == unwinding.link ? FLOW_RETURN
                                                 : FLOW_JUMP,
                 conditional);
}

/* Pushes, pops and sums that change sp. */
static struct stack_effect stack_effect(const struct encoded *encoded)
{
    uint32_t word = read_number(encoded->bytes, encoded->length, false);
    bool moves;
    if (encoded->length == 2)
        moves = (word & 0xf600) == 0xb400 || (word & 0xff00) == 0xb000 || (word & 0xfd87) == 0x4485;
    else if (encoded->thumb)
        moves = (word & 15) == unwinding.sp || bit_field(word, 24, 4) == unwinding.sp;
    else
        moves = bit_field(word, 16, 4) == unwinding.sp || bit_field(word, 12, 4) == unwinding.sp;
    return (struct stack_effect){.is_opaque = moves};
}

/* Arm and Thumb encode each kind of instruction in many ways, and in Thumb the condition comes
 * from an earlier one, so all that follows reads the text. */

/* Whether the mnemonic is STEM, with or without a condition and a width. */
static bool is_named(const struct instruction *instruction, const char *stem)
{
    if (!starts_with(instruction->mnemonic, stem))
        return false;
    const char *rest = instruction->mnemonic + strlen(stem);
    size_t length = strcspn(rest, ".");
    return !length || (length == 2 && is_one_of((char[]){rest[0], rest[1], '\0'}, conditions));
}

static bool has_condition(const struct instruction *instruction)
{
    size_t length = strcspn(instruction->mnemonic, ".");
    const char *end = instruction->mnemonic + length;
    return length > 2 && is_one_of((char[]){end[-2], end[-1], '\0'}, conditions);
}

/* The register named at TEXT, or -1. */
static int register_at(const char *text)
{
    static const char *const aliases[] = {"sb", "sl", "fp", "ip", "sp", "lr", "pc"};
    for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
        if (starts_with(text, aliases[i]))
            return 9 + (int)i;
    long number =
        text[0] == 'r' && isdigit((unsigned char)text[1]) ? strtol(text + 1, NULL, 10) : -1;
    return number <= PC ? (int)number : -1;
}

/* Reads "[base]" or "[base, #offset]" at the end of the operands. Returns the base, or -1. */
static int plain_address(const char *operands, uint64_t *offset)
{
    const char *at = strchr(operands, '[');
    if (!at)
        return -1;
    char *end = (char *)at + strcspn(at, ",]");
    *offset = starts_with(end, ", #") ? (uint64_t)strtoll(end + 3, &end, 0) : 0;
    return strcmp(end, "]") ? -1 : register_at(at + 1);
}

static uint64_t pc_value(const struct encoded *encoded)
{
    return encoded->address + (encoded->thumb ? 4 : 8);
}

static void classify(const struct encoded *encoded, struct instruction *instruction)
{
    const char *name = instruction->mnemonic, *operands = instruction->operands;
    bool calls = is_named(instruction, "bl") || is_named(instruction, "blx");
    bool compares = is_one_of(name, "cbz cbnz");
    uint64_t offset;
    if (calls || compares || is_named(instruction, "b")) {
        set_flow(instruction, calls ? FLOW_CALL : FLOW_JUMP,
                 compares || has_condition(instruction));
        const char *last = strrchr(operands, ' ');
        last = last ? last + 1 : operands;
        if (register_at(last) < 0)
            set_target(instruction, TARGET_BRANCH,
                       strtoull(last + (*last == '#'), NULL, 0) & UINT32_MAX);
    } else if (is_named(instruction, "bx") || starts_with(name, "tb") ||
               (register_at(operands) == PC && !starts_with(name, "st")) ||
               (strstr(operands, "pc}") &&
                (starts_with(name, "pop") || starts_with(name, "ldm")))) {
        bool returns = strchr(operands, '{') || is_one_of(operands, "lr") ||
                       starts_with(operands, "pc, lr") || starts_with(operands, "pc, [sp]");
        set_flow(instruction, returns ? FLOW_RETURN : FLOW_JUMP, has_condition(instruction));
    }
    if (plain_address(operands, &offset) == PC) {
        set_target(instruction, TARGET_IMPLIED,
                   ((pc_value(encoded) & ~3ULL) + offset) & UINT32_MAX);
    }
}

/* A jump table follows its tbb or tbh, and ends where its nearest case begins. */
static struct code_range jump_table(const struct code *code, unsigned entry_size)
{
    size_t size = code->size - 4, at = 0;
    for (; at + entry_size <= size; at += entry_size) {
        size_t case_offset = 2 * read_number(code->bytes + 4 + at, entry_size, false);
        if (case_offset <= at)
            break;
        size = MIN(size, case_offset);
    }
    return (struct code_range){code->address + 4, at + at % 2};
}

static struct code_range data_read(const struct instruction *instruction, const struct code *code)
{
    const char *name = instruction->mnemonic;
    if (starts_with(name, "tb") && starts_with(instruction->operands, "[pc"))
        return jump_table(code, name[2] == 'h' ? 2 : 1);
    if (instruction->role != TARGET_IMPLIED || !strstr(name, "ldr"))
        return (struct code_range){0};
    bool is_double = starts_with(name, "ldrd") || *instruction->operands == 'd';
    return (struct code_range){instruction->target, is_double ? 8 : 4};
}

/* Errs on the side of too many. */
static uint32_t written_registers(const struct instruction *instruction)
{
    const char *name = instruction->mnemonic, *operands = instruction->operands;
    if (instruction->flow == FLOW_CALL || starts_with(name, "svc"))
        return CALLER_SAVED;
    if (instruction->flow != FLOW_NEXT || starts_with(name, "push") ||
        is_named(instruction, "cmp") || is_named(instruction, "tst"))
        return 0;
    uint32_t named = 0;
    for (const char *at = operands; *at; at += strcspn(at, " [{"), at += strspn(at, " [{"))
        named |= register_at(at) < 0 ? 0 : 1U << register_at(at);
    if (strpbrk(operands, "!{") || strstr(operands, "],") || name[0] == 'v' ||
        strstr(name, "ldrd") || strstr(name, "ex") || strstr(name, "ml") || strstr(name, "mull") ||
        starts_with(name, "mr") || starts_with(name, "uma"))
        return named | (strstr(name, "ldrd") ? named << 1 : 0);
    return starts_with(name, "str") || register_at(operands) < 0 ? 0 : 1U << register_at(operands);
}

/* Position-independent code loads a distance from a literal and adds pc to it. */
static void track(const struct encoded *encoded, const struct instruction *instruction,
                  struct known_registers *known)
{
    const char *operands = instruction->operands;
    int result = register_at(operands);
    uint64_t value;
    int base = plain_address(operands, &value);
    if (base == PC && result >= 0 && is_one_of(instruction->mnemonic, "ldr ldr.w") &&
        known_read_literal(known, instruction->target, &value)) {
        known_set(known, result, KNOWN_NUMBER, value);
        return;
    }
    if (base >= 0 && base != PC)
        known_refer(known, base, value, TARGET_IMPLIED, NULL);
    const char *pc = strstr(operands, ", pc");
    int distance = !pc ? -1 : !pc[4] ? result : pc[5] ? register_at(pc + 6) : -1;
    if (result >= 0 && distance >= 0 && !strcmp(instruction->mnemonic, "add") &&
        !strchr(operands, '#') && strlen(operands) <= strlen("r10, pc, r10") &&
        known->registers[distance].kind == KNOWN_NUMBER) {
        value = (known->registers[distance].value + pc_value(encoded)) & UINT32_MAX;
        known_set(known, result, KNOWN_ADDRESS, value);
        known_refer(known, result, 0, TARGET_IMPLIED, NULL);
        return;
    }
    known_forget(known, written_registers(instruction));
}

/* Newer vector instructions took over the coprocessors' encodings. */
static bool misread(const struct encoded *encoded UNUSED, const char *mnemonic)
{
    return starts_with(mnemonic, "cdp") || starts_with(mnemonic, "ldc") ||
           starts_with(mnemonic, "stc") ||
           is_one_of(mnemonic, "mcr2 mrc2 mcrr2 mrrc2 hint hint.w trap");
}

static const struct arch_instructions instructions = {
    .comment_mark = "@",
    .objdump_machine = "arm",
    .decimal_from = "[",
    .word_directive = ".word",
    .always_little_endian = true,
    .capstone_arch = CS_ARCH_ARM,
    .measure = measure,
    .classify = classify,
    .stack_effect = stack_effect,
    .classify_bytes = classify_bytes,
    .misread = misread,
    .data_read = data_read,
    .track = track,
};

const struct arch arch_arm = {
    .name = "arm",
    .elf_machine = EM_ARM,
    .word_size = 4,
    .register_names = register_names,
    .register_name_count = ARRAY_SIZE(register_names),
    .unwinding = &unwinding,
    .instructions = &instructions,
};
