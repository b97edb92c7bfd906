/* An x86 instruction in a form that no disassembler's spelling shows through. capstone or Zydis
 * fills it, and it is printed as objdump would, in either syntax. */
#pragma once

#include "arch/x86_encoding.h"

enum { X86_NAME_SIZE = 8, X86_MAX_OPERANDS = 5 };

enum x86_operand_kind { X86_REGISTER, X86_MEMORY, X86_IMMEDIATE };

struct x86_operand {
    enum x86_operand_kind kind;
    unsigned size;            /* in bytes, of memory or a general register; else 0 */
    char name[X86_NAME_SIZE]; /* the register, or the address's base */
    char index[X86_NAME_SIZE];
    unsigned scale;
    unsigned broadcast; /* N in {1toN}, or 0 */
    uint64_t value;     /* the immediate or the displacement */
};

struct x86_instruction {
    char mnemonic[32];                             /* Intel's, without prefixes */
    struct x86_operand operands[X86_MAX_OPERANDS]; /* the destination first */
    unsigned count;
    char mask[X86_NAME_SIZE];
    bool zeroing;
    const char *rounding; /* such as "rn-sae", or NULL */
};

/* Each is false if its library fails on the instruction, or is known to get such ones wrong. */
bool x86_read_with_capstone(struct disassembler *disassembler, const struct x86_encoding *encoding,
                            struct x86_instruction *instruction);
bool x86_read_with_zydis(const struct x86_encoding *encoding, struct x86_instruction *instruction);

/* Gives INSTRUCTION objdump's mnemonic and operands, which differ between the syntaxes. */
void x86_respell(const struct x86_encoding *encoding, bool intel,
                 struct x86_instruction *instruction);
void x86_print(const struct x86_encoding *encoding, const struct x86_instruction *instruction,
               bool intel, struct text *out);

/* movs, cmps, stos, lods, scas, ins and outs. */
static inline bool x86_is_string(const struct x86_encoding *encoding)
{
    return x86_in_map(encoding, 0, 0xa4, 0xa7) || x86_in_map(encoding, 0, 0xaa, 0xaf) ||
           x86_in_map(encoding, 0, 0x6c, 0x6f);
}

static inline const struct x86_operand *
x86_memory_operand(const struct x86_instruction *instruction)
{
    for (unsigned i = 0; i < instruction->count; i++)
        if (instruction->operands[i].kind == X86_MEMORY)
            return &instruction->operands[i];
    return NULL;
}
