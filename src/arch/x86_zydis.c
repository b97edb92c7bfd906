/* Reads with Zydis the x86 instructions that capstone fails on or gets wrong. */
#include "config.h"

#include "arch/x86_operands.h"

#ifdef HAVE_ZYDIS

#include <Zydis/Zydis.h>

static const char *const roundings[] = {
    [ZYDIS_ROUNDING_MODE_RN] = "rn-sae",
    [ZYDIS_ROUNDING_MODE_RD] = "rd-sae",
    [ZYDIS_ROUNDING_MODE_RU] = "ru-sae",
    [ZYDIS_ROUNDING_MODE_RZ] = "rz-sae",
};

static const uint8_t broadcast_counts[ZYDIS_BROADCAST_MODE_MAX_VALUE + 1] = {
    [ZYDIS_BROADCAST_MODE_1_TO_2] = 2,   [ZYDIS_BROADCAST_MODE_1_TO_4] = 4,
    [ZYDIS_BROADCAST_MODE_1_TO_8] = 8,   [ZYDIS_BROADCAST_MODE_1_TO_16] = 16,
    [ZYDIS_BROADCAST_MODE_1_TO_32] = 32, [ZYDIS_BROADCAST_MODE_1_TO_64] = 64,
};

static void name_register(ZydisRegister number, char name[X86_NAME_SIZE])
{
    if (number != ZYDIS_REGISTER_NONE)
        strncpy(name, ZydisRegisterGetString(number), X86_NAME_SIZE - 1);
}

static bool take_operand(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *given,
                         struct x86_operand *operand)
{
    switch (given->type) {
    case ZYDIS_OPERAND_TYPE_REGISTER: {
        ZydisRegisterClass class = ZydisRegisterGetClass(given->reg.value);
        name_register(given->reg.value, operand->name);
        if (class >= ZYDIS_REGCLASS_GPR8 && class <= ZYDIS_REGCLASS_GPR64)
            operand->size = ZydisRegisterGetWidth(decoded->machine_mode, given->reg.value) / 8;
        return true;
    }
    case ZYDIS_OPERAND_TYPE_MEMORY:
        operand->kind = X86_MEMORY;
        operand->size = given->mem.type == ZYDIS_MEMOP_TYPE_AGEN ? 0 : given->size / 8;
        name_register(given->mem.base, operand->name);
        name_register(given->mem.index, operand->index);
        operand->scale = MAX(given->mem.scale, 1);
        operand->value = given->mem.disp.value;
        if (!decoded->avx.broadcast.is_static)
            operand->broadcast = broadcast_counts[decoded->avx.broadcast.mode];
        return true;
    case ZYDIS_OPERAND_TYPE_IMMEDIATE:
        operand->kind = X86_IMMEDIATE;
        operand->value = given->imm.value.u;
        return true;
    default:
        return false;
    }
}

/* Zydis leaves out the operands of string instructions, and calls hints newer than itself nop. */
static bool is_trusted(const struct x86_encoding *encoding, const ZydisDecodedInstruction *decoded)
{
    return decoded->length == encoding->length - encoding->waits && !x86_is_string(encoding) &&
           decoded->meta.branch_type != ZYDIS_BRANCH_TYPE_FAR &&
           decoded->encoding != ZYDIS_INSTRUCTION_ENCODING_MVEX &&
           !(decoded->mnemonic == ZYDIS_MNEMONIC_NOP && encoding->map == 1 &&
             encoding->opcode != 0x1f);
}

bool x86_read_with_zydis(const struct x86_encoding *encoding, struct x86_instruction *instruction)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder,
                     encoding->is_64 ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                     encoding->is_64 ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_WBNOINVD, ZYAN_TRUE);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_KNC, ZYAN_FALSE);
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(
            &decoder, encoding->bytes, encoding->length - encoding->waits, &decoded, operands)) ||
        !is_trusted(encoding, &decoded))
        return false;

    *instruction = (struct x86_instruction){
        .zeroing = encoding->form == X86_EVEX && decoded.raw.evex.z,
        .rounding = roundings[decoded.avx.rounding.mode]
                        ?: decoded.avx.has_sae ? "sae"
                                               : NULL,
    };
    strncpy(instruction->mnemonic, ZydisMnemonicGetString(decoded.mnemonic),
            sizeof instruction->mnemonic - 1);
    for (unsigned i = 0; i < decoded.operand_count_visible; i++) {
        if (operands[i].encoding == ZYDIS_OPERAND_ENCODING_MASK) {
            if (operands[i].reg.value != ZYDIS_REGISTER_K0)
                name_register(operands[i].reg.value, instruction->mask);
        } else if (instruction->count == X86_MAX_OPERANDS ||
                   !take_operand(&decoded, &operands[i],
                                 &instruction->operands[instruction->count++])) {
            return false;
        }
    }
    return true;
}

#else

bool x86_read_with_zydis(const struct x86_encoding *encoding UNUSED,
                         struct x86_instruction *instruction UNUSED)
{
    return false;
}

#endif
