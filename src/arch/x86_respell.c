/* objdump's names for x86 instructions, and its choice of which operands to show. */
#include "arch/x86_operands.h"

#include <stdio.h>

static const char *const conditions[] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                         "s", "ns", "p", "np", "l", "ge", "le", "g"};

static const char *const float_predicates[] = {
    "eq",    "lt",     "le",     "unord",    "neq",    "nlt",    "nle",    "ord",
    "eq_uq", "nge",    "ngt",    "false",    "neq_oq", "ge",     "gt",     "true",
    "eq_os", "lt_oq",  "le_oq",  "unord_s",  "neq_us", "nlt_uq", "nle_uq", "ord_s",
    "eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq",  "gt_oq",  "true_us",
};
static const char *const integer_predicates[] = {"eq", "lt", "le", NULL, "neq", "nlt", "nle", NULL};
static const char *const xop_predicates[] = {"lt", "le", "gt", "ge", "eq", "neq", "false", "true"};
static const char *const carryless_halves[] = {
    [0x00] = "lqlq", [0x01] = "hqlq", [0x10] = "lqhq", [0x11] = "hqhq"};

/* Instructions whose last operand, if it has a name, goes into the mnemonic. */
static const struct {
    const char *stem, *dropped, *endings;
    const char *const *names;
    size_t name_count;
} predicated[] = {
    {"cmp", "", "ps pd ss sd", float_predicates, 8},
    {"vcmp", "", "ps pd ph ss sd sh", float_predicates, ARRAY_SIZE(float_predicates)},
    {"vpcmp", "", "b w d q ub uw ud uq", integer_predicates, ARRAY_SIZE(integer_predicates)},
    {"vpcom", "", "b w d q ub uw ud uq", xop_predicates, ARRAY_SIZE(xop_predicates)},
    {"pclmul", "q", "qdq", carryless_halves, ARRAY_SIZE(carryless_halves)},
    {"vpclmul", "q", "qdq", carryless_halves, ARRAY_SIZE(carryless_halves)},
};

/* NULL keeps the name. */
static const struct {
    const char *given, *att, *intel;
} renamed[] = {
    {"cbw", "cbtw", NULL},          {"cwde", "cwtl", NULL},
    {"cdqe", "cltq", NULL},         {"cwd", "cwtd", NULL},
    {"cdq", "cltd", NULL},          {"cqo", "cqto", NULL},
    {"iretd", "iret", "iret"},      {"pushfq", "pushf", "pushf"},
    {"pushfd", "pushf", "pushf"},   {"pushf", "pushfw", "pushfw"},
    {"popfq", "popf", "popf"},      {"popfd", "popf", "popf"},
    {"popf", "popfw", "popfw"},     {"pushal", "pusha", "pusha"},
    {"popal", "popa", "popa"},      {"iret", "iretw", "iretw"},
    {"wait", "fwait", "fwait"},     {"sal", "shl", "shl"},
    {"fcompi", "fcomip", "fcomip"}, {"fucompi", "fucomip", "fucomip"},
};

/* By x87 opcode and ModRM's middle field, the suffix of a memory form; L is "ll". */
static const char x87_suffixes[8][9] = {"ssssssss", "s ss    ", "llllllll", "llll t t",
                                        "llllllll", "lLll    ", "ssssssss", "ssss L L"};

static const char size_suffixes[] = {[1] = 'b', [2] = 'w', [4] = 'l', [8] = 'q'};

static void rename_to(struct x86_instruction *instruction, const char *stem, const char *ending)
{
    char name[sizeof instruction->mnemonic];
    if (snprintf(name, sizeof name, "%s%s", stem, ending) > 0)
        memcpy(instruction->mnemonic, name, sizeof name);
}

static void add_suffix(struct x86_instruction *instruction, char suffix)
{
    size_t length = strlen(instruction->mnemonic);
    if (length + 1 < sizeof instruction->mnemonic)
        memcpy(instruction->mnemonic + length, (char[]){suffix, '\0'}, 2);
}

static void add_size_suffix(struct x86_instruction *instruction, unsigned size)
{
    if (size < sizeof size_suffixes)
        add_suffix(instruction, size_suffixes[size]);
}

static void add_register(struct x86_instruction *instruction, const char *name)
{
    struct x86_operand *operand = &instruction->operands[instruction->count++];
    *operand = (struct x86_operand){.kind = X86_REGISTER};
    strncpy(operand->name, name, sizeof operand->name - 1);
}

static void fold_predicate(struct x86_instruction *instruction)
{
    const struct x86_operand *last = &instruction->operands[instruction->count - 1];
    for (size_t i = 0; i < ARRAY_SIZE(predicated) && last->kind == X86_IMMEDIATE; i++) {
        const char *ending = instruction->mnemonic + strlen(predicated[i].stem);
        if (!starts_with(instruction->mnemonic, predicated[i].stem) ||
            !is_one_of(ending, predicated[i].endings) || last->value >= predicated[i].name_count ||
            !predicated[i].names[last->value])
            continue;
        char stem[24];
        snprintf(stem, sizeof stem, "%s%s", predicated[i].stem, predicated[i].names[last->value]);
        rename_to(instruction, stem, ending + strlen(predicated[i].dropped));
        instruction->count--;
        return;
    }
}

static void respell_x87(const struct x86_encoding *encoding, bool intel,
                        struct x86_instruction *instruction)
{
    unsigned row = encoding->opcode - 0xd8, column = encoding->reg;
    char *name = instruction->mnemonic;
    if (encoding->waits && starts_with(name, "fn") && strcmp(name, "fnop"))
        rename_to(instruction, "f", name + 2);
    if (encoding->mod != 3) {
        char suffix = x87_suffixes[row][column];
        if (!intel && suffix != ' ')
            rename_to(instruction, name, suffix == 'L' ? "ll" : (char[]){suffix, '\0'});
        return;
    }
    if (!instruction->count || !starts_with(instruction->operands[0].name, "st"))
        return;
    char other[] = "st(0)";
    other[3] = (char)('0' + encoding->rm);
    bool has_two = !is_one_of(name, "fld fxch ffree ffreep fst fstp fcom fcomp fucom fucomp");
    bool writes_other = has_two && (row == 4 || row == 6);
    instruction->count = 0;
    add_register(instruction, has_two && !writes_other ? "st" : other);
    if (has_two)
        add_register(instruction, writes_other ? "st" : other);
    /* AT&T's assembler has always had these backwards. */
    if (!intel && writes_other && column >= 4)
        rename_to(instruction, (const char *[]){"fsub", "fsubr", "fdiv", "fdivr"}[column - 4],
                  row == 6 ? "p" : "");
}

static bool is_shift(const struct x86_encoding *encoding)
{
    return x86_in_map(encoding, 0, 0xc0, 0xc1) || x86_in_map(encoding, 0, 0xd0, 0xd3);
}

/* The integer instructions, which AT&T's syntax gives a size if no register implies one. */
static bool takes_size_suffix(const struct x86_encoding *encoding)
{
    return x86_in_map(encoding, 0, 0x80, 0x83) || is_shift(encoding) ||
           x86_in_map(encoding, 0, 0xc6, 0xc7) || x86_in_map(encoding, 0, 0xf6, 0xf7) ||
           (x86_in_map(encoding, 0, 0xfe, 0xff) && encoding->reg < 2) ||
           x86_is(encoding, 1, 0x1f) || x86_is(encoding, 1, 0xba);
}

static void add_att_suffixes(const struct x86_encoding *encoding,
                             struct x86_instruction *instruction)
{
    const char *name = instruction->mnemonic;
    const struct x86_operand *operands = instruction->operands;
    const struct x86_operand *memory = x86_memory_operand(instruction);
    if (is_one_of(name, "movzx movsx movsxd") && (operands[1].size < 4 || operands[0].size == 8) &&
        !(name[5] && operands[0].size < 8)) {
        instruction->mnemonic[4] = '\0';
        add_size_suffix(instruction, operands[1].size);
        add_size_suffix(instruction, operands[0].size);
    } else if (encoding->operand_override && !(encoding->rex & X86_REX_W) &&
               is_one_of(name, "push pop call jmp ret leave") &&
               !(instruction->count && operands[0].kind == X86_REGISTER) &&
               !x86_is(encoding, 0, 0xeb)) {
        add_suffix(instruction, 'w');
    } else if (!memory) {
        return;
    } else if (takes_size_suffix(encoding) || (encoding->map && is_one_of(name, "crc32 ptwrite")) ||
               (encoding->is_64 && (strstr(name, "cvtsi2") || strstr(name, "cvtusi2")))) {
        add_size_suffix(instruction, memory->size);
    } else if (name[0] == 'v' && !memory->broadcast &&
               (starts_with(name, "vfpclassp") ||
                (operands[0].name[0] == 'x' &&
                 is_one_of(name, "vcvtpd2ps vcvtpd2dq vcvttpd2dq vcvtpd2udq vcvttpd2udq vcvtqq2ps "
                                 "vcvtuqq2ps vcvtneps2bf16 vcvtdq2ph vcvtudq2ph vcvtps2phx "
                                 "vcvtpd2ph vcvtqq2ph vcvtuqq2ph")))) {
        add_suffix(instruction, memory->size == 16 ? 'x' : memory->size == 32 ? 'y' : 'z');
    }
}

static void respell_string(const struct x86_encoding *encoding, bool intel,
                           struct x86_instruction *instruction)
{
    instruction->mnemonic[strlen(instruction->mnemonic) - 1] = '\0';
    const struct x86_operand *memory = x86_memory_operand(instruction);
    if (!intel && memory && encoding->opcode < 0xaa)
        add_size_suffix(instruction, memory->size);
}

static void respell_operands(const struct x86_encoding *encoding, bool intel,
                             struct x86_instruction *instruction)
{
    if (x86_is(encoding, 1, 0x1f) || (!intel && x86_in_map(encoding, 0, 0xd0, 0xd1))) {
        instruction->count = 1;
    } else if (x86_is(encoding, 0, 0x90) && encoding->operand_override && !encoding->rex) {
        rename_to(instruction, "xchg", "");
        instruction->count = 0;
        add_register(instruction, "ax");
        add_register(instruction, "ax");
    } else if (x86_in_map(encoding, 0, 0x90, 0x97) && instruction->count == 2 &&
               is_one_of(instruction->operands[0].name, "ax eax rax")) {
        struct x86_operand accumulator = instruction->operands[0];
        instruction->operands[0] = instruction->operands[1];
        instruction->operands[1] = accumulator;
    } else if (encoding->map == 2 && instruction->count == 2 &&
               is_one_of(instruction->mnemonic, "pblendvb blendvps blendvpd sha256rnds2")) {
        add_register(instruction, "xmm0");
    }
}

void x86_respell(const struct x86_encoding *encoding, bool intel,
                 struct x86_instruction *instruction)
{
    const char *condition = conditions[encoding->opcode & 15];
    if (x86_in_map(encoding, 0, 0x70, 0x7f) || x86_in_map(encoding, 1, 0x80, 0x8f))
        rename_to(instruction, "j", condition);
    else if (x86_in_map(encoding, 1, 0x40, 0x4f))
        rename_to(instruction, "cmov", condition);
    else if (x86_in_map(encoding, 1, 0x90, 0x9f))
        rename_to(instruction, "set", condition);
    else if (x86_in_map(encoding, 0, 0xa0, 0xa3) || x86_in_map(encoding, 0, 0xb8, 0xbf))
        rename_to(instruction, "mov", encoding->immediate_size == 8 ? "abs" : "");
    for (size_t i = 0; i < ARRAY_SIZE(renamed) && encoding->map == 0; i++) {
        if (renamed[i].given[0] != instruction->mnemonic[0] ||
            strcmp(renamed[i].given, instruction->mnemonic))
            continue;
        rename_to(instruction, (intel ? renamed[i].intel : renamed[i].att) ?: renamed[i].given, "");
        break;
    }
    respell_operands(encoding, intel, instruction);
    if (instruction->count > 2)
        fold_predicate(instruction);
    if (x86_in_map(encoding, 0, 0xd8, 0xdf))
        respell_x87(encoding, intel, instruction);
    else if (x86_is_string(encoding))
        respell_string(encoding, intel, instruction);
    else if (!intel)
        add_att_suffixes(encoding, instruction);
}
