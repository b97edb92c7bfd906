/* Machine code as text, for any architecture from any host. Lengths, control flow and targets are
 * read from the bytes by each architecture's file. The text comes from the first disassembler
 * that can be trusted with the instruction: capstone, Zydis, objdump. If none can, the instruction
 * is shown as its bytes, never as a guess. A disassembler serves one thread at a time. */
#pragma once

#include "arch/arch.h"
#include "base/arena.h"
#include "base/error.h"
#include "base/text.h"
#include "base/vec.h"

enum { MAX_INSTRUCTION_LENGTH = 15 };

enum flow { FLOW_NEXT, FLOW_JUMP, FLOW_CALL, FLOW_RETURN };

/* What an instruction's `target` is. */
enum target_role {
    TARGET_NONE,
    TARGET_BRANCH,  /* the last operand: where a jump or call goes */
    TARGET_OPERAND, /* the last operand: a variable's address */
    TARGET_PAGE,    /* the last operand: a page, which later instructions add an offset to */
    TARGET_IMPLIED, /* no operand, but the address that the operands add up to */
    TARGET_FAR,     /* no operand, but where a jump or call through a known register goes */
};

enum code_mode { CODE_DEFAULT, CODE_THUMB, CODE_DATA };

struct instruction {
    uint64_t address, target;
    uint64_t page_user; /* for TARGET_PAGE, the first address built from the page, or 0 */
    const char *mnemonic;
    const char *operands; /* without the target, if that is the last one */
    enum flow flow : 8;
    enum target_role role : 8;
    uint8_t length;
    bool conditional;
    bool is_data;    /* a literal, a table or bytes that nothing could decode */
    bool is_unknown; /* only the last of those */
};

/* Bytes, and the address that they run at. */
struct code {
    const uint8_t *bytes;
    size_t size;
    uint64_t address;
    enum code_mode mode;
};

struct disassembly {
    VEC(struct instruction) instructions;
    struct arena strings;
};

struct disassembler_options {
    bool big_endian;      /* the ELF file's or the recording's byte order */
    bool intel_syntax;    /* x86 only */
    bool without_objdump; /* for a caller that needs only lengths and flow */
    const char *objdump;  /* from the command line, never from a recording; NULL is "objdump" */
};

/* ARCH may be NULL, which fails with a message like any other that we cannot disassemble. */
struct disassembler *disassembler_create(const struct arch *arch,
                                         const struct disassembler_options *options,
                                         struct error *error);
void disassembler_destroy(struct disassembler *disassembler);

/* The length of CODE's first instruction, without disassembling it. 0 if it is cut or invalid. */
unsigned instruction_length(const struct arch *arch, bool big_endian, const struct code *code);

/* CODE's first instruction. Its strings last until the next call. False if it is cut or invalid. */
bool disassemble_one(struct disassembler *disassembler, const struct code *code,
                     struct instruction *instruction);

/* A whole function, given as adjoining PIECES that differ in mode. The instructions cover every
 * byte. Addresses that several instructions build together become TARGET_IMPLIED. */
void disassemble(struct disassembler *disassembler, const struct code *pieces, size_t count,
                 struct disassembly *disassembly);
void disassembly_deinit(struct disassembly *disassembly);
/* The index of the instruction that holds ADDRESS, or SIZE_MAX. */
size_t disassembly_find(const struct disassembly *disassembly, uint64_t address);

/* Why objdump could not be asked for an instruction that needed it, or NULL. */
const char *disassembler_trouble(const struct disassembler *disassembler);
/* What starts a comment in the architecture's assembly. */
const char *arch_comment_mark(const struct arch *arch);

/* Appends "mnemonic operands", with the target as a number. */
void instruction_format(const struct instruction *instruction, struct text *out);

static inline bool instruction_ends_with_target(const struct instruction *instruction)
{
    return instruction->role == TARGET_BRANCH || instruction->role == TARGET_OPERAND ||
           instruction->role == TARGET_PAGE;
}

static inline bool instruction_has_destination(const struct instruction *instruction)
{
    return instruction->role == TARGET_BRANCH || instruction->role == TARGET_FAR;
}

/* Whether the next instruction in memory can be the next to run, perhaps after a call. */
static inline bool instruction_falls_through(const struct instruction *instruction)
{
    return instruction->conditional || instruction->flow == FLOW_NEXT ||
           instruction->flow == FLOW_CALL;
}
