/* The layout of an x86 instruction: prefixes, opcode, ModRM and length. Knowing these without a
 * disassembler lets us step over an instruction that none can name, and tell which to trust. */
#pragma once

#include "arch/backend.h"

enum x86_form { X86_LEGACY, X86_VEX, X86_XOP, X86_EVEX, X86_REX2 };
enum { X86_REX_W = 8, X86_FWAIT = 0x9b, X86_LOCK = 0xf0, X86_REPNZ = 0xf2, X86_REPZ = 0xf3 };

struct x86_encoding {
    const uint8_t *bytes; /* after any fwait */
    bool is_64;
    bool waits; /* an fwait comes first, which objdump counts as part of an x87 instruction */
    uint8_t length, prefix_count;
    uint8_t repeat, segment, rex; /* the prefix in force, or 0 */
    bool operand_override, address_override, locked;
    enum x86_form form;
    uint8_t map, opcode; /* map 1 follows 0F, 2 follows 0F 38, 3 follows 0F 3A */
    bool has_modrm, has_sib, rip_relative;
    uint8_t mod, reg, rm, sib;
    uint8_t displacement_size, immediate_size;
    uint64_t displacement, immediate; /* sign-extended */
};

/* False if the bytes are cut or are no instruction. */
bool x86_scan(const uint8_t *bytes, size_t size, bool is_64, struct x86_encoding *encoding);
void x86_classify(const struct x86_encoding *encoding, struct instruction *instruction);
bool x86_may_begin_call(uint8_t byte);
/* code_skip_inner, for 64-bit code. */
size_t x86_skip_inner(const struct code *code, size_t position, bool and_calls);

static inline bool x86_in_map(const struct x86_encoding *encoding, unsigned map, unsigned first,
                              unsigned last)
{
    return (encoding->form == X86_LEGACY || encoding->form == X86_REX2) && encoding->map == map &&
           encoding->opcode >= first && encoding->opcode <= last;
}

static inline bool x86_is(const struct x86_encoding *encoding, unsigned map, unsigned opcode)
{
    return x86_in_map(encoding, map, opcode, opcode);
}

static inline bool x86_is_segment_prefix(uint8_t byte)
{
    return (byte & 0xe7) == 0x26 || byte == 0x64 || byte == 0x65;
}
