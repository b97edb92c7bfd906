#include "arch/x86_references.h"

#include <endian.h>
#include <string.h>

enum { CALL = 0xe8, JUMP = 0xe9, SHORT_JUMP = 0xeb, LOAD = 0x8b, LEA = 0x8d, GROUP_5 = 0xff };
enum { LANES = 16, DISTANCE_SIZE = 4, REX_R = 4, ONLY_REX_B = 0x41 };

typedef uint8_t lanes __attribute__((vector_size(LANES)));

static uint8_t unwinder_number(unsigned low, bool is_high)
{
    static const uint8_t order[] = {0, 2, 1, 3, 7, 6, 4, 5};
    return is_high ? 8 + low : order[low];
}

/* AT is the byte before the distance: an opcode, or the ModRM byte of an operand `d(%rip)`. */
static inline void try_position(const struct code *code, size_t at, reference_handler *found,
                                void *context)
{
    const uint8_t *bytes = code->bytes + at;
    uint8_t last = *bytes, before = at ? bytes[-1] : 0;
    struct code_reference reference = {code->address + at + 1 + DISTANCE_SIZE};
    if (last == CALL) {
        reference.kind = REFERENCE_CALL;
    } else if (last == JUMP || (before == 0x0f && (last & 0xf0) == 0x80)) {
        reference.kind = REFERENCE_JUMP;
    } else if (before == GROUP_5 && last == 0x25) {
        reference.kind = REFERENCE_SLOT_JUMP;
    } else if ((before == LEA || before == LOAD) && (last & 0xc7) == 0x05) {
        reference.kind = before == LEA ? REFERENCE_ADDRESS : REFERENCE_LOAD;
        reference.reg = unwinder_number(last >> 3 & 7, at > 1 && bytes[-2] & REX_R);
    } else {
        return;
    }
    uint32_t distance;
    memcpy(&distance, bytes + 1, sizeof distance);
    reference.target = reference.end + (uint64_t)(int32_t)le32toh(distance);
    found(context, &reference);
}

static inline lanes lanes_at(const uint8_t *bytes)
{
    lanes value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

void x86_find_references(const struct code *code, reference_handler *found, void *context)
{
    size_t at = 0;
    if (code->size > DISTANCE_SIZE)
        try_position(code, at++, found, context);
    for (; at + LANES + DISTANCE_SIZE <= code->size; at += LANES) {
        const uint8_t *bytes = code->bytes + at;
        lanes last = lanes_at(bytes), before = lanes_at(bytes - 1);
        lanes is_near = (lanes)(lanes_at(bytes + DISTANCE_SIZE) + 16 < 32);
        lanes fits = is_near & (lanes)(((last & 0xfe) == CALL) |
                                       ((before == 0x0f) & ((last & 0xf0) == 0x80)) |
                                       (((last & 0xc7) == 0x05) & (before >= LOAD)));
        uint64_t halves[2];
        memcpy(halves, &fits, sizeof halves);
        for (size_t half = 0; half < 2; half++)
            for (uint64_t left = le64toh(halves[half]) & 0x0101010101010101; left; left &= left - 1)
                try_position(code, at + 8 * half + __builtin_ctzll(left) / 8, found, context);
    }
    for (; at + DISTANCE_SIZE < code->size; at++)
        try_position(code, at, found, context);
}

void x86_find_short_jumps(const struct code *code, reference_handler *found, void *context)
{
    for (size_t at = 0; at + 1 < code->size; at++) {
        uint64_t end = code->address + at + 2;
        if (code->bytes[at] == SHORT_JUMP || (code->bytes[at] & 0xf0) == 0x70)
            found(context, &(struct code_reference){
                               end, end + (uint64_t)(int8_t)code->bytes[at + 1], REFERENCE_JUMP});
    }
}

uint8_t x86_final_branch_register(const struct code *code)
{
    enum { CALL_REGISTER = 0xd0, JUMP_REGISTER = 0xe0 };
    const uint8_t *end = code->bytes + code->size;
    if (code->size < 2 || end[-2] != GROUP_5 ||
        ((end[-1] & 0xf8) != CALL_REGISTER && (end[-1] & 0xf8) != JUMP_REGISTER))
        return UNWIND_NO_REGISTER;
    return unwinder_number(end[-1] & 7, code->size > 2 && end[-3] == ONLY_REX_B);
}

uint8_t x86_branch_register(const struct code *code)
{
    bool is_plain = code->size == 2 || (code->size == 3 && *code->bytes == ONLY_REX_B);
    return is_plain ? x86_final_branch_register(code) : UNWIND_NO_REGISTER;
}
