/* Reads x86 with capstone. Its Intel text is parsed, because its operand details are less
 * reliable and take longer to make. */
#include "arch/x86_operands.h"

#include <ctype.h>

/* The opcodes after 0F to which F2 or F3 has given a meaning for as long as capstone knows.
 * Elsewhere it drops the prefix, and so reads rdpid as rdseed. */
static const char known_with_repeat[] = "\x10\x11\x12\x16\x2a\x2c\x2d\x51\x52\x53\x58\x59\x5a\x5b"
                                        "\x5c\x5d\x5e\x5f\x6f\x70\x7c\x7d\x7e\x7f\xb8\xbc\xbd\xc2"
                                        "\xd0\xe6\xf0";

static const struct {
    const char *word;
    unsigned size;
} memory_sizes[] = {
    {"qword", 8},  {"dword", 4},  {"byte", 1},     {"word", 2},     {"xmmword", 16},
    {"xword", 10}, {"tbyte", 10}, {"ymmword", 32}, {"zmmword", 64},
};

static bool is_trusted(const struct x86_encoding *encoding)
{
    uint8_t opcode = encoding->opcode;
    if (encoding->form == X86_VEX) /* all but vpermil2ps and those on mask registers */
        return !encoding->prefix_count && (encoding->is_64 || encoding->map != 3) &&
               !(encoding->map == 1 && ((opcode & 0xf0) == 0x40 || (opcode & 0xf0) == 0x90)) &&
               !(encoding->map == 3 && ((opcode & 0xfc) == 0x30 || (opcode & 0xfe) == 0x48));
    /* It confuses prefixes that come together. */
    bool wide = encoding->rex & X86_REX_W;
    if (encoding->form != X86_LEGACY || (encoding->map && encoding->address_override) ||
        (encoding->operand_override &&
         (encoding->repeat || (!encoding->map && (wide || encoding->prefix_count > 1)))))
        return false;
    if (encoding->map == 0) /* movsxd gets a 64-bit destination in any case */
        return opcode == 0x63 ? wide : !(opcode == 0x90 && wide);
    if (wide && (opcode == 0x1f || opcode == 0x6e || opcode == 0x7e))
        return false;
    if (encoding->map > 1)
        return !encoding->repeat && opcode < 0xf2;
    if (encoding->repeat)
        return (opcode && strchr(known_with_repeat, opcode)) || (opcode & 0xf0) == 0x80 ||
               (opcode == 0x1e && encoding->mod == 3 && encoding->reg == 7);

    /* Groups in which new instructions took over old or idle encodings. */
    if (opcode == 0xae)
        return !encoding->operand_override;
    if (opcode == 0x18)
        return encoding->mod != 3 && encoding->reg < 4;
    return !(opcode >= 0x19 && opcode <= 0x1e) && opcode != 0x01 && opcode != 0x0d &&
           opcode != 0x78 && opcode != 0x79 && opcode != 0xb9 && opcode != 0xff;
}

static unsigned general_register_size(const char *name)
{
    size_t length = strlen(name);
    char last = name[length - 1];
    if (name[0] == 'r')
        return !isdigit((unsigned char)name[1]) ? 8
               : last == 'd'                    ? 4
               : last == 'w'                    ? 2
               : last == 'b'                    ? 1
                                                : 8;
    if (isdigit((unsigned char)last) || last == ')')
        return 0;
    if (last == 'l' || last == 'h')
        return 1;
    return length == 3 ? 4 : 2;
}

static const char *parse_name(const char *at, char name[X86_NAME_SIZE])
{
    size_t length = strcspn(at, " ,*]");
    if (!length || length >= X86_NAME_SIZE)
        return NULL;
    memcpy(name, at, length);
    return at + length;
}

static const char *parse_number(const char *at, uint64_t *value)
{
    char *end;
    *value = strtoull(at, &end, 0);
    return end == at ? NULL : end;
}

/* "base + index*4 - 0x10]" */
static const char *parse_address(const char *at, struct x86_operand *operand)
{
    operand->kind = X86_MEMORY;
    operand->scale = 1;
    for (bool negative = false;; negative = at[1] == '-', at += 3) {
        if (isalpha((unsigned char)*at)) {
            bool is_index = *operand->name || at[strcspn(at, " *]")] == '*' || at[1] == 'm';
            at = parse_name(at, is_index ? operand->index : operand->name);
            if (at && *at == '*' && at[1]) {
                operand->scale = at[1] - '0';
                at += 2;
            }
        } else {
            at = parse_number(at, &operand->value);
            operand->value = negative ? -operand->value : operand->value;
        }
        if (at && *at == ']')
            return at + 1;
        if (!at || !(starts_with(at, " + ") || starts_with(at, " - ")))
            return NULL;
    }
}

static const char *parse_operand(const char *at, struct x86_operand *operand)
{
    size_t length = strcspn(at, ",[");
    if (at[length] == '[') {
        for (size_t i = 0; i < ARRAY_SIZE(memory_sizes) && !operand->size; i++)
            if (starts_with(at, memory_sizes[i].word))
                operand->size = memory_sizes[i].size;
        return parse_address(at + length + 1, operand);
    }
    if (!isalpha((unsigned char)*at)) {
        operand->kind = X86_IMMEDIATE;
        return parse_number(at, &operand->value);
    }
    at = parse_name(at, operand->name);
    if (at)
        operand->size = general_register_size(operand->name);
    return at;
}

bool x86_read_with_capstone(struct disassembler *disassembler, const struct x86_encoding *encoding,
                            struct x86_instruction *instruction)
{
    struct encoded encoded = {.bytes = encoding->bytes,
                              .length = encoding->length - encoding->waits};
    const cs_insn *decoded = is_trusted(encoding) ? ask_capstone(disassembler, &encoded) : NULL;
    if (!decoded)
        return false;
    *instruction = (struct x86_instruction){0};
    const char *last_prefix = strrchr(decoded->mnemonic, ' ');
    const char *name = last_prefix ? last_prefix + 1 : decoded->mnemonic;
    memcpy(instruction->mnemonic, name, strnlen(name, sizeof instruction->mnemonic - 1));
    for (const char *at = decoded->op_str; *at; at += *at ? 2 : 0) {
        if (instruction->count == X86_MAX_OPERANDS)
            return false;
        at = parse_operand(at, &instruction->operands[instruction->count++]);
        if (!at || (*at && !starts_with(at, ", ")))
            return false;
    }
    return true;
}
