#include "arch/x86_stack.h"

/* As instructions number them. */
enum { SP = 4, BP = 5 };
enum { REX_B = 1, REX_X = 2, REX_R = 4 };
enum { ADD_TO = 0x01, STORE = 0x89, LOAD = 0x8b, LEA = 0x8d, LEAVE = 0xc9, NO_TRACK = 0x3e };
enum { GROUP_ADD = 0, GROUP_SUBTRACT = 5, GROUP_COMPARE = 7 };

/* Of the registers that are saved, only the frame pointer matters. */
static uint8_t unwinder_number(const struct x86_encoding *encoding, unsigned number)
{
    const struct arch *arch = encoding->is_64 ? &arch_x86_64 : &arch_i386;
    return number == BP ? arch->unwinding->fp : UNWIND_NO_REGISTER;
}

/* The register in an operand `offset(register)`, or -1. */
static int plain_base(const struct x86_encoding *encoding)
{
    unsigned base = encoding->has_sib ? encoding->sib & 7 : encoding->rm;
    bool has_index = encoding->has_sib && ((encoding->sib >> 3 & 7) != SP || encoding->rex & REX_X);
    if (encoding->mod == 3 || has_index || encoding->rex & REX_B || (!encoding->mod && base == BP))
        return -1;
    return (int)base;
}

static struct stack_effect move_effect(const struct x86_encoding *encoding, unsigned reg, int rm)
{
    bool stores = encoding->opcode == STORE;
    int32_t offset = (int32_t)encoding->displacement;
    int to = stores ? rm : (int)reg;
    int from = encoding->opcode == LEA ? plain_base(encoding) : stores ? (int)reg : rm;
    if (to == SP)
        return (struct stack_effect){from == SP   ? SP_KEPT
                                     : from == BP ? SP_FROM_FP
                                                  : SP_LOST,
                                     .sp_before = offset};
    if (to == BP && from == SP)
        return (struct stack_effect){.sets_fp = true, .offset = offset};
    if (encoding->opcode == LEA || plain_base(encoding) != SP)
        return (struct stack_effect){0};
    return (struct stack_effect){.saved = stores,
                                 .restored = !stores,
                                 .registers = {unwinder_number(encoding, reg)},
                                 .offset = offset};
}

static struct stack_effect operand_effect(const struct x86_encoding *encoding)
{
    uint8_t opcode = encoding->opcode;
    unsigned reg = encoding->reg | (encoding->rex & REX_R ? 8 : 0);
    int rm = encoding->mod == 3 ? encoding->rm | (encoding->rex & REX_B ? 8 : 0) : -1;
    if (opcode == STORE || opcode == LOAD || opcode == LEA)
        return move_effect(encoding, reg, rm);
    if ((opcode == 0x81 || opcode == 0x83) && rm == SP && encoding->reg != GROUP_COMPARE) {
        if (encoding->reg == GROUP_ADD || encoding->reg == GROUP_SUBTRACT)
            return (struct stack_effect){
                .sp_before = (int32_t)(encoding->reg ? -encoding->immediate : encoding->immediate)};
        return (struct stack_effect){SP_LOST};
    }
    bool computes = opcode < 0x38 && opcode & 1;
    bool changes_sp = opcode == 0x87 ? reg == SP || rm == SP /* xchg */
                                     : computes && (opcode & 2 ? reg == SP : rm == SP);
    return (struct stack_effect){changes_sp ? SP_LOST : SP_KEPT};
}

struct stack_effect x86_stack_effect(const struct x86_encoding *encoding)
{
    int word = encoding->is_64 ? 8 : 4;
    uint8_t opcode = encoding->opcode;
    if (x86_is(encoding, 1, 0x0b)) /* ud2 */
        return (struct stack_effect){.is_opaque = true};
    if (!x86_in_map(encoding, 0, 0, 0xff))
        return (struct stack_effect){0};
    if (opcode == 0x60 || opcode == 0x61 || opcode == 0xc8 || opcode == 0xcc || opcode == 0xf4)
        return (struct stack_effect){.is_opaque = true}; /* pusha, popa, enter, int3, hlt */
    bool names_register = opcode >= 0x50 && opcode <= 0x5f;
    unsigned number = opcode == LEAVE                              ? BP
                      : names_register && !(encoding->rex & REX_B) ? opcode & 7
                                                                   : 0;
    struct stack_effect effect = {.registers = {unwinder_number(encoding, number)}};
    if ((names_register && opcode < 0x58) || opcode == 0x68 || opcode == 0x6a || opcode == 0x9c ||
        (opcode == 0xff && encoding->reg == 6)) { /* push */
        effect.sp_before = -word;
        effect.saved = 1;
    } else if (names_register || opcode == 0x8f || opcode == 0x9d || opcode == LEAVE) { /* pop */
        effect.sp_source = opcode == LEAVE ? SP_FROM_FP : number == SP ? SP_LOST : SP_KEPT;
        effect.restored = 1;
        effect.sp_after = word;
    } else if (encoding->has_modrm) {
        return operand_effect(encoding);
    }
    return effect;
}

/* A position-independent table holds distances, which are added up just before the jump. */
bool x86_jumps_to_case(const struct x86_encoding *encoding, size_t before)
{
    const uint8_t *bytes = encoding->bytes;
    return encoding->segment == NO_TRACK ||
           (encoding->mod == 3 && before >= 2 && bytes[-2] == ADD_TO &&
            (bytes[-1] & 0xc7) == (0xc0 | encoding->rm));
}

uint64_t x86_jump_table(const struct x86_encoding *encoding)
{
    enum { NO_BASE = 5 };
    bool is_indexed = encoding->has_sib && !encoding->mod && (encoding->sib & 7) == NO_BASE &&
                      encoding->sib >> 6 == (encoding->is_64 ? 3 : 2) && !encoding->segment;
    return !is_indexed       ? 0
           : encoding->is_64 ? encoding->displacement
                             : (uint32_t)encoding->displacement;
}
