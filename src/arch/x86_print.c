/* Prints an x86 instruction's prefixes and operands as objdump does, in AT&T or Intel syntax. */
#include "arch/x86_operands.h"

struct printing {
    const struct x86_encoding *encoding;
    const struct x86_instruction *instruction;
    struct instruction flow;
    bool intel;
    struct text *out;
};

static const char *const memory_sizes[] = {
    [1] = "BYTE",   [2] = "WORD",     [4] = "DWORD",    [6] = "FWORD",    [8] = "QWORD",
    [10] = "TBYTE", [16] = "XMMWORD", [32] = "YMMWORD", [64] = "ZMMWORD",
};

static const char *segment_name(uint8_t prefix)
{
    if (prefix >= 0x64)
        return prefix == 0x64 ? "fs" : "gs";
    return (const char *[]){"es", "cs", "ss", "ds"}[prefix >> 3 & 3];
}

static bool is_indirect_branch(const struct printing *printing)
{
    return x86_is(printing->encoding, 0, 0xff) && printing->flow.flow != FLOW_NEXT;
}

/* Whether the segment prefix shows in the memory operand, and not as a word of its own. */
static bool segment_applies(const struct printing *printing)
{
    uint8_t segment = printing->encoding->segment;
    return segment && x86_memory_operand(printing->instruction) &&
           (segment >= 0x64 || !printing->encoding->is_64) &&
           !(segment == 0x3e && is_indirect_branch(printing));
}

static const char *branch_hint(const struct printing *printing)
{
    uint8_t segment = printing->flow.conditional ? printing->encoding->segment : 0;
    return segment == 0x3e ? ",pt" : segment == 0x2e ? ",pn" : NULL;
}

static const char *repeat_name(const struct printing *printing, uint8_t prefix)
{
    const struct x86_encoding *encoding = printing->encoding;
    if (prefix == X86_REPNZ && printing->flow.flow != FLOW_NEXT)
        return "bnd";
    if (encoding->locked || (x86_in_map(encoding, 0, 0x86, 0x87) && encoding->mod != 3))
        return prefix == X86_REPZ ? "xrelease" : "xacquire";
    if (prefix == encoding->repeat &&
        (encoding->map ? !printing->flow.flow : !strcmp(printing->instruction->mnemonic, "pause")))
        return NULL;
    if (prefix == X86_REPNZ)
        return "repnz";
    bool compares = (encoding->opcode & 0xf6) == 0xa6;
    return x86_is_string(encoding) && !compares ? "rep" : "repz";
}

/* The word for a prefix that the rest of the text does not already express, or NULL. */
static const char *prefix_name(const struct printing *printing, unsigned position)
{
    const struct x86_encoding *encoding = printing->encoding;
    uint8_t prefix = encoding->bytes[position];
    bool repeated =
        memchr(encoding->bytes + position + 1, prefix, encoding->prefix_count - position - 1);
    switch (prefix) {
    case X86_LOCK:
        return "lock";
    case X86_REPZ:
    case X86_REPNZ:
        return repeat_name(printing, prefix);
    case 0x66:
        return repeated || (!encoding->map && encoding->rex & X86_REX_W) ? "data16" : NULL;
    case 0x67:
        if (!repeated && (x86_memory_operand(printing->instruction) || x86_is(encoding, 0, 0xe3)))
            return NULL;
        return encoding->is_64 ? "addr32" : "addr16";
    default:
        if (!repeated && prefix == encoding->segment && segment_applies(printing))
            return NULL;
        if (branch_hint(printing))
            return NULL;
        return prefix == 0x3e && is_indirect_branch(printing) ? "notrack" : segment_name(prefix);
    }
}

static void print_register(const struct printing *printing, const char *name)
{
    if (!printing->intel)
        text_append_char(printing->out, '%');
    bool is_debug = !printing->intel && starts_with(name, "dr");
    text_append(printing->out, is_debug ? "db" : "");
    text_append(printing->out, name + 2 * is_debug);
}

static void print_number(struct text *out, uint64_t value, unsigned size)
{
    text_append(out, "0x");
    text_append_hex(out, size < 8 ? value & ((1ULL << 8 * size) - 1) : value, 0, '0');
}

static void print_signed(struct text *out, uint64_t value, const char *plus)
{
    bool negative = (int64_t)value < 0;
    text_append(out, negative ? "-" : plus);
    print_number(out, negative ? -value : value, 8);
}

/* The width in bytes that an immediate is sign-extended to. */
static unsigned immediate_width(const struct printing *printing)
{
    const struct x86_encoding *encoding = printing->encoding;
    if (x86_is(encoding, 0, 0x68) || x86_is(encoding, 0, 0x6a))
        return encoding->operand_override && !(encoding->rex & X86_REX_W) ? 2
                                                                          : 4 << encoding->is_64;
    if (encoding->immediate_size == 1 && !x86_is(encoding, 0, 0x83) && !x86_is(encoding, 0, 0x6b))
        return 1;
    if (x86_is(encoding, 1, 0x78))
        return 1;
    return encoding->map ? 4 : printing->instruction->operands[0].size ?: 2;
}

static const char *segment_of(const struct printing *printing, const struct x86_operand *operand)
{
    bool is_string = x86_is_string(printing->encoding);
    if (is_string && strstr(operand->name, "di"))
        return "es";
    if (segment_applies(printing))
        return segment_name(printing->encoding->segment);
    bool is_absolute = !*operand->name && !*operand->index;
    return is_string || (printing->intel && is_absolute) ? "ds" : NULL;
}

/* The address as it was encoded, with the parts that add nothing and that libraries leave out. */
static struct x86_operand as_encoded(const struct x86_encoding *encoding,
                                     struct x86_operand operand)
{
    if (!encoding->has_modrm)
        return operand;
    if (encoding->form != X86_EVEX || encoding->displacement_size != 1)
        operand.value = encoding->displacement;
    if (encoding->has_sib && !encoding->mod && (encoding->sib & 7) == 5 && *operand.name) {
        memcpy(operand.index, operand.name, sizeof operand.index); /* there is no base */
        *operand.name = '\0';
    }
    if (encoding->has_sib && (!*operand.index || strstr(operand.index, "iz"))) {
        bool is_needed = *operand.name ? (encoding->sib & 7) == 4 : encoding->is_64;
        operand.scale = 1U << (encoding->sib >> 6);
        const char *zero = encoding->is_64 && !encoding->address_override ? "riz" : "eiz";
        memset(operand.index, 0, sizeof operand.index);
        if (!is_needed || operand.scale > 1)
            memcpy(operand.index, zero, strlen(zero));
    }
    return operand;
}

static void print_address(const struct printing *printing, const struct x86_operand *operand)
{
    const struct x86_encoding *encoding = printing->encoding;
    struct text *out = printing->out;
    if (!printing->intel && encoding->displacement_size)
        print_signed(out, operand->value, "");
    text_append_char(out, printing->intel ? '[' : '(');
    if (*operand->name)
        print_register(printing, operand->name);
    if (*operand->index) {
        text_append(out, !printing->intel ? "," : *operand->name ? "+" : "");
        print_register(printing, operand->index);
        if (encoding->has_sib) {
            text_append_char(out, printing->intel ? '*' : ',');
            text_append_decimal(out, operand->scale, 0, ' ');
        }
    }
    if (printing->intel && encoding->displacement_size)
        print_signed(out, operand->value, "+");
    text_append_char(out, printing->intel ? ']' : ')');
}

static void print_memory(const struct printing *printing, const struct x86_operand *given)
{
    const struct x86_encoding *encoding = printing->encoding;
    struct x86_operand operand = as_encoded(encoding, *given);
    struct text *out = printing->out;
    if (printing->intel && operand.size < ARRAY_SIZE(memory_sizes) && memory_sizes[operand.size] &&
        !x86_is(encoding, 0, 0x8d))
        text_printf(out, "%s PTR ", memory_sizes[operand.size]);
    const char *segment = segment_of(printing, &operand);
    if (segment) {
        print_register(printing, segment);
        text_append_char(out, ':');
    }
    if (*operand.name || *operand.index)
        print_address(printing, &operand);
    else
        print_number(out, encoding->has_modrm ? operand.value : encoding->immediate,
                     (encoding->is_64 ? 8 : 4) >> encoding->address_override);
    if (operand.broadcast)
        text_printf(out, "{1to%u}", operand.broadcast);
}

static void print_operand(const struct printing *printing, unsigned index)
{
    const struct x86_instruction *instruction = printing->instruction;
    const struct x86_operand *operand = &instruction->operands[index];
    struct text *out = printing->out;
    if (!printing->intel && is_indirect_branch(printing))
        text_append_char(out, '*');
    if (operand->kind == X86_MEMORY) {
        print_memory(printing, operand);
    } else if (operand->kind == X86_IMMEDIATE) {
        text_append(out, printing->intel ? "" : "$");
        print_number(out, operand->value, immediate_width(printing));
    } else if (!printing->intel && !strcmp(operand->name, "dx") &&
               (x86_in_map(printing->encoding, 0, 0x6c, 0x6f) ||
                x86_in_map(printing->encoding, 0, 0xec, 0xef))) {
        text_append(out, "(%dx)");
    } else {
        print_register(printing, operand->name);
    }
    if (index == 0 && *instruction->mask) {
        text_append_char(out, '{');
        print_register(printing, instruction->mask);
        text_append(out, instruction->zeroing ? "}{z}" : "}");
    }
}

/* The rounding mode stands beside the last vector operand. */
static unsigned rounded_operand(const struct x86_instruction *instruction)
{
    unsigned index = instruction->count - 1;
    while (index && !strstr(instruction->operands[index].name, "mm"))
        index--;
    return index;
}

void x86_print(const struct x86_encoding *encoding, const struct x86_instruction *instruction,
               bool intel, struct text *out)
{
    struct printing printing = {encoding, instruction, {0}, intel, out};
    x86_classify(encoding, &printing.flow);
    for (unsigned i = 0; i < encoding->prefix_count; i++) {
        const char *name = prefix_name(&printing, i);
        if (name) {
            text_append(out, name);
            text_append_char(out, ' ');
        }
    }
    if (encoding->rex == 0x48 &&
        (printing.flow.role == TARGET_BRANCH || is_indirect_branch(&printing)))
        text_append(out, "rex.W ");
    text_append(out, instruction->mnemonic);
    text_append(out, branch_hint(&printing) ?: "");
    bool reversed = !intel && !x86_is(encoding, 0, 0x62); /* bound */
    for (unsigned i = 0; i < instruction->count; i++) {
        unsigned index = reversed ? instruction->count - 1 - i : i;
        bool rounds = instruction->rounding && index == rounded_operand(instruction);
        text_append_char(out, i ? ',' : ' ');
        if (rounds && !intel)
            text_printf(out, "{%s},", instruction->rounding);
        print_operand(&printing, index);
        if (rounds && intel)
            text_printf(out, "{%s}", instruction->rounding);
    }
}
