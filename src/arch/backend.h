/* What an architecture's file supplies to the disassembler, and the helpers that it may use. */
#pragma once

#include "arch/code_flow.h"
#include "base/text.h"

#include <capstone/capstone.h>

struct known_registers;

/* One instruction's bytes, all of them present. */
struct encoded {
    const uint8_t *bytes;
    unsigned length;
    uint64_t address;
    bool thumb, big_endian;
};

struct code_range {
    uint64_t address, size;
};

struct arch_instructions {
    const char *comment_mark;
    const char *objdump_machine;
    const char *word_directive; /* for four bytes of data; NULL where code is a stream of bytes */
    bool always_little_endian;  /* the instructions, whatever the data's order */
    bool tight_commas;          /* no space between operands */
    bool needs_objdump;         /* this capstone lacks the architecture */
    /* From this text on, operands are written in decimal as objdump has them; or NULL. */
    const char *decimal_from;
    cs_arch capstone_arch;
    cs_mode capstone_mode;

    /* The length of CODE's first instruction, which may exceed CODE. 0 if there is none. */
    unsigned (*measure)(const struct code *code, bool big_endian);
    /* Sets flow, conditional, role and target. The text is there, unless it is unknown. */
    void (*classify)(const struct encoded *encoded, struct instruction *instruction);
    struct stack_effect (*stack_effect)(const struct encoded *encoded);

    /* The rest may be NULL. */

    /* Finds calls and jumps without the text, where `classify` needs it. */
    void (*classify_bytes)(const struct encoded *encoded, struct instruction *instruction);
    /* Does the work of `measure` and `classify` at once, where each would decode the same. */
    unsigned (*measure_and_classify)(const struct code *code, struct instruction *instruction);
    bool (*may_begin_call)(uint8_t byte);
    /* See code_skip_inner. */
    size_t (*skip_inner)(const struct code *code, size_t position, bool and_calls);
    /* Tells where an indirect call or jump goes, from the BEFORE bytes that precede it. */
    void (*look_back)(const struct encoded *encoded, size_t before, struct code_step *step);
    /* Whether capstone is known to give a wrong or misleading text for these bytes. */
    bool (*misread)(const struct encoded *encoded, const char *mnemonic);
    /* Appends "mnemonic operands", in place of capstone's own text. False leaves it to objdump. */
    bool (*spell)(struct disassembler *disassembler, const struct encoded *encoded, bool intel,
                  struct text *out);
    /* The data within CODE that an instruction reads, for binaries that do not mark it. */
    struct code_range (*data_read)(const struct instruction *instruction, const struct code *code);
    /* Applies an instruction to the registers whose values are known. */
    void (*track)(const struct encoded *encoded, const struct instruction *instruction,
                  struct known_registers *known);
};

/* Capstone's reading of exactly these bytes, valid until the next call; or NULL. */
const cs_insn *ask_capstone(struct disassembler *disassembler, const struct encoded *encoded);

/* What happens without a `spell` of the architecture's own. */
bool spell_with_capstone(struct disassembler *disassembler, const struct encoded *encoded,
                         struct text *out);

/* SIZE bytes, at most 8, as a number. */
static inline uint64_t read_number(const uint8_t *bytes, unsigned size, bool big_endian)
{
    uint64_t number = 0;
    for (unsigned i = 0; i < size; i++)
        number = number << 8 | bytes[big_endian ? i : size - 1 - i];
    return number;
}

/* WIDTH bits of WORD, from bit LOW up. */
static inline uint32_t bit_field(uint64_t word, unsigned low, unsigned width)
{
    return (uint32_t)(word >> low & ((1ULL << width) - 1));
}

/* Unsigned, so that sums with addresses wrap. */
static inline uint64_t sign_extend(uint64_t value, unsigned width)
{
    return (uint64_t)((int64_t)(value << (64 - width)) >> (64 - width));
}

/* The four bytes at DISTANCE before an instruction, or 0 if only BEFORE bytes are there. */
static inline uint32_t word_before(const struct encoded *encoded, size_t before, unsigned distance)
{
    return before < distance ? 0 : read_number(encoded->bytes - distance, 4, encoded->big_endian);
}

static inline void set_target(struct instruction *instruction, enum target_role role,
                              uint64_t target)
{
    instruction->role = role;
    instruction->target = target;
}

static inline void set_flow(struct instruction *instruction, enum flow flow, bool conditional)
{
    instruction->flow = flow;
    instruction->conditional = conditional;
}

/* A jump or call to DISTANCE bytes from the instruction's own address. */
static inline void set_branch(struct instruction *instruction, enum flow flow, bool conditional,
                              uint64_t distance)
{
    set_flow(instruction, flow, conditional);
    set_target(instruction, TARGET_BRANCH, instruction->address + distance);
}

/* Whether WORD is one of the space-separated WORDS. */
bool is_one_of(const char *word, const char *words);
