/* arm64's part of data_step.h. */
#include "arch/backend.h"
#include "arch/data_step.h"

enum { SP = 31 };

/* In most places 31 is the zero register. */
static uint8_t general(uint32_t word, unsigned low)
{
    return bit_field(word, low, 5) == SP ? NO_REGISTER : bit_field(word, low, 5);
}

static int64_t signed_field(uint32_t word, unsigned low, unsigned width)
{
    return (int64_t)sign_extend(word >> low, width);
}

static void decode_immediate(uint32_t word, uint64_t address, struct data_step *step)
{
    bool is_narrow = !(word >> 31), sets_flags = word >> 29 & 1;
    uint8_t result = general(word, 0);
    unsigned rotation = bit_field(word, 16, 6), top = bit_field(word, 10, 6);
    unsigned shift = (is_narrow ? 32 : 64) - rotation;
    if ((word & 0x1f000000) == 0x10000000) { /* adr, adrp */
        uint64_t distance = (uint64_t)signed_field(word, 5, 19) << 2 | bit_field(word, 29, 2);
        uint64_t target = is_narrow ? address + distance : (address & ~0xfffULL) + (distance << 12);
        step_sets(step, result, sum_of(NO_REGISTER, NO_REGISTER, 0, (int64_t)target), false);
        step->sum.is_in_file = true;
    } else if ((word & 0x1f800000) == 0x11000000) { /* add, sub */
        int64_t amount = bit_field(word, 10, 12) << (word >> 22 & 1 ? 12 : 0);
        step_sets(step, sets_flags ? result : bit_field(word, 0, 5),
                  sum_of(bit_field(word, 5, 5), NO_REGISTER, 0, word >> 30 & 1 ? -amount : amount),
                  is_narrow);
    } else if ((word & 0x7f800000) == 0x52800000) { /* movz */
        uint64_t constant = (uint64_t)bit_field(word, 5, 16) << 16 * bit_field(word, 21, 2);
        step_sets(step, result, sum_of(NO_REGISTER, NO_REGISTER, 0, (int64_t)constant), is_narrow);
    } else if ((word & 0x3f800000) == 0x13000000 && (!rotation || (top < rotation && shift < 32))) {
        /* lsl, sbfiz, ubfiz and the extensions */
        step_sets(step, result,
                  sum_of(NO_REGISTER, general(word, 5), rotation ? 1LL << shift : 1, 0), true);
    } else { /* a logical one without flags may align the stack pointer */
        bool may_be_sp = (word & 0x1f800000) == 0x12000000 && bit_field(word, 29, 2) != 3;
        step_clobbers(step, may_be_sp ? bit_field(word, 0, 5) : result);
    }
}

static void decode_registers(uint32_t word, struct data_step *step)
{
    bool is_narrow = !(word >> 31);
    int64_t sign = word >> 30 & 1 ? -1 : 1;
    uint8_t result = general(word, 0), first = general(word, 5), second = general(word, 16);
    if ((word & 0x7fe0ffe0) == 0x2a0003e0) { /* mov */
        step_sets(step, result, sum_of(second, NO_REGISTER, 0, 0), is_narrow);
    } else if ((word & 0x1fe08000) == 0x0b000000) { /* add, sub with a left shift */
        step_sets(step, result, sum_of(first, second, sign * (1LL << bit_field(word, 10, 5)), 0),
                  is_narrow);
    } else if ((word & 0x1fe00000) == 0x0b200000) { /* ...with an extension */
        step_sets(step, word >> 29 & 1 ? result : bit_field(word, 0, 5),
                  sum_of(bit_field(word, 5, 5), second, sign * (1 << bit_field(word, 10, 3)), 0),
                  is_narrow);
    } else if ((word & 0x7f400000) == 0x1b000000) { /* madd, msub and their long forms */
        step_sets(step, result,
                  sum_of(general(word, 10), MIN(first, ANY_NUMBER), word >> 15 & 1 ? -1 : 1, 0),
                  is_narrow);
        step->sum.factor = MIN(second, ANY_NUMBER);
    } else if ((word & 0xffe00c00) == 0x9a800000) { /* csel */
        step_sets(step, result, sum_of(first, second, 1, 0), false);
        step->chooses = true;
    } else if ((word & 0x1fe00000) != 0x1a400000) { /* all but ccmp */
        step_clobbers(step, result);
    }
}

enum indexing { AT_OFFSET, THEN_ADVANCE, FIRST_ADVANCE = 3 };

static void transfer(uint32_t word, struct register_sum address, enum indexing indexing,
                     unsigned size, unsigned count, bool loads, struct data_step *step)
{
    bool is_vector = word >> 26 & 1;
    if (indexing & 1)
        step_sets(step, address.base, address, false);
    if (indexing == THEN_ADVANCE)
        address = sum_of(address.base, NO_REGISTER, 0, 0);
    step->memory = (struct memory_operand){OPERAND_PLAIN, address, size * count, loads, !loads};
    for (unsigned i = 0; i < count && !is_vector; i++) {
        if (size == 8)
            (loads ? step->loaded : step->stored)[i] = general(word, 10 * i);
        else if (loads)
            step_clobbers(step, general(word, 10 * i));
    }
}

static void decode_pair(uint32_t word, struct data_step *step)
{
    enum { FP = 29, LINK = 30 };
    unsigned base = bit_field(word, 5, 5), first = bit_field(word, 0, 5);
    bool is_vector = word >> 26 & 1;
    unsigned size = 4U << (is_vector ? word >> 30 : word >> 31);
    transfer(word, sum_of(base, NO_REGISTER, 0, signed_field(word, 15, 7) * size),
             bit_field(word, 23, 2), size, 2, word >> 22 & 1, step);
    if (base == SP && !is_vector && (word >> 23 & 1 || (first == FP && general(word, 10) == LINK)))
        step->memory.kind = OPERAND_STACK;
}

static void decode_single(uint32_t word, struct data_step *step)
{
    bool is_vector = word >> 26 & 1;
    unsigned operation = bit_field(word, 22, 2), base = bit_field(word, 5, 5);
    unsigned shift = is_vector && operation > 1 ? 4 : word >> 30, size = 1U << shift;
    bool loads = is_vector ? operation & 1 : operation;
    if (!is_vector && shift == 3 && operation == 2 && (word & 0x01200c00) != 0x00200000)
        word |= 31; /* a prefetch has no register */
    if (word >> 24 & 1) {
        transfer(word, sum_of(base, NO_REGISTER, 0, bit_field(word, 10, 12) << shift), AT_OFFSET,
                 size, 1, loads, step);
    } else if (!(word >> 21 & 1)) {
        transfer(word, sum_of(base, NO_REGISTER, 0, signed_field(word, 12, 9)),
                 bit_field(word, 10, 2), size, 1, loads, step);
    } else if (bit_field(word, 10, 2) == 2) {
        transfer(word, sum_of(base, general(word, 16), word >> 12 & 1 ? size : 1, 0), AT_OFFSET,
                 size, 1, loads, step);
    } else if (!bit_field(word, 10, 2)) { /* atomic, or ldapr */
        transfer(word, sum_of(base, NO_REGISTER, 0, 0), AT_OFFSET, size, 1, true, step);
        step->memory.writes = bit_field(word, 12, 4) != 12;
    } else {
        step->memory = (struct memory_operand){OPERAND_OPAQUE, .reads = true};
        step->clobbered = ~(1U << SP);
    }
}

static void decode_exclusive(uint32_t word, struct data_step *step)
{
    bool is_double = word >> 21 & 1, loads = word >> 22 & 1;
    bool swaps = is_double && (word >> 23 & 1 || !(word >> 31));
    struct register_sum address = sum_of(bit_field(word, 5, 5), NO_REGISTER, 0, 0);
    if (is_double) {
        step->memory =
            (struct memory_operand){OPERAND_PLAIN, address, 0, loads || swaps, !loads || swaps};
        step_clobbers(step, loads && !swaps ? general(word, 0) : NO_REGISTER);
        step_clobbers(step, swaps ? general(word, 16) + 1 : general(word, 10));
    } else {
        transfer(word, address, AT_OFFSET, 1U << (word >> 30), 1, loads, step);
    }
    step_clobbers(step, general(word, 16));
}

static void decode_access(uint32_t word, uint64_t address, struct data_step *step)
{
    unsigned base = bit_field(word, 5, 5);
    if ((word & 0x38000000) == 0x28000000) {
        decode_pair(word, step);
    } else if ((word & 0x38000000) == 0x38000000) {
        decode_single(word, step);
    } else if ((word & 0x3f000000) == 0x08000000) {
        decode_exclusive(word, step);
    } else if ((word & 0x3b000000) == 0x18000000) { /* a literal */
        struct register_sum sum =
            sum_of(NO_REGISTER, NO_REGISTER, 0,
                   (int64_t)(address + (uint64_t)signed_field(word, 5, 19) * 4));
        sum.is_in_file = true;
        transfer(word, sum, AT_OFFSET, word >> 30 == 1 ? 8 : 4, 1, true, step);
    } else if ((word & 0xbe000000) == 0x0c000000) { /* ld1, st1 and their like */
        transfer(word, sum_of(base, ANY_NUMBER, 1, 0), word >> 23 & 1 ? THEN_ADVANCE : AT_OFFSET, 0,
                 1, word >> 22 & 1, step);
        step->memory.address.index = NO_REGISTER;
    } else {
        step->memory = (struct memory_operand){OPERAND_OPAQUE, .reads = true};
        step->clobbered = ~(1U << SP);
    }
}

static bool vector_sets_general(uint32_t word)
{
    unsigned conversion = bit_field(word, 16, 3);
    if ((word & 0x5f20fc00) == 0x1e200000 || (word & 0x5f200000) == 0x1e000000)
        return conversion != 2 && conversion != 3 && conversion != 7;
    return (word & 0xbfe0ec00) == 0x0e002c00; /* smov, umov */
}

void arm64_data_step(uint32_t word, uint64_t address, struct data_step *step)
{
    const uint32_t nop = 0xd503201f;
    if ((word & 0x1c000000) == 0x10000000) {
        decode_immediate(word, address, step);
    } else if ((word & 0x0e000000) == 0x0a000000) {
        decode_registers(word, step);
    } else if ((word & 0x0a000000) == 0x08000000) {
        decode_access(word, address, step);
    } else if ((word & 0x1c000000) == 0x14000000) { /* branches, svc, mrs */
        step->is_padding = word == nop;
        step_clobbers(step, word >> 24 == 0xd4    ? 0
                            : word >> 21 == 0x6a9 ? general(word, 0)
                                                  : NO_REGISTER);
    } else if ((word & 0x0e000000) != 0x0e000000 || vector_sets_general(word)) {
        step_clobbers(step, general(word, 0));
    }
}
