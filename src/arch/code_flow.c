#include "arch/backend.h"

enum { SHORTEST_CALL = 2, LONGEST_CALL = 7 };

static struct encoded encoded_at(const struct machine_code *code, size_t position, unsigned length)
{
    return (struct encoded){code->code.bytes + position, length, code->code.address + position,
                            code->code.mode == CODE_THUMB,
                            code->big_endian && !code->arch->instructions->always_little_endian};
}

bool code_step_at(const struct machine_code *code, size_t position, struct code_step *step)
{
    static const uint8_t zeros[MAX_INSTRUCTION_LENGTH];
    const struct arch_instructions *backend = code->arch->instructions;
    if (position >= code->code.size)
        return false;
    struct code rest = {code->code.bytes + position, code->code.size - position,
                        code->code.address + position, code->code.mode};
    struct instruction instruction = {.address = rest.address};
    unsigned length = backend->measure_and_classify
                          ? backend->measure_and_classify(&rest, &instruction)
                          : instruction_length(code->arch, code->big_endian, &rest);
    if (!length || (!*rest.bytes && !memcmp(rest.bytes, zeros, length)))
        return false;
    struct encoded encoded = encoded_at(code, position, length);
    if (!backend->measure_and_classify)
        (backend->classify_bytes ?: backend->classify)(&encoded, &instruction);
    *step = (struct code_step){.target = instruction.target,
                               .flow = instruction.flow,
                               .length = length,
                               .conditional = instruction.conditional};
    if (step->flow != FLOW_JUMP && step->flow != FLOW_CALL)
        return true;
    if (instruction.role != TARGET_NONE)
        step->destination = instruction.role == TARGET_BRANCH ? TO_ADDRESS : TO_SLOT;
    else if (backend->look_back)
        backend->look_back(&encoded, position, step);
    return true;
}

size_t code_skip_inner(const struct machine_code *code, size_t position, bool and_calls)
{
    const struct arch_instructions *backend = code->arch->instructions;
    return backend->skip_inner ? backend->skip_inner(&code->code, position, and_calls) : position;
}

struct stack_effect code_stack_effect(const struct machine_code *code, size_t position,
                                      unsigned length)
{
    struct encoded encoded = encoded_at(code, position, length);
    return code->arch->instructions->stack_effect(&encoded);
}

bool code_ends_with_call(const struct machine_code *code, struct call_readings *readings)
{
    bool (*may_begin_call)(uint8_t) = code->arch->instructions->may_begin_call;
    *readings = (struct call_readings){0};
    for (unsigned length = SHORTEST_CALL; length <= MIN(code->code.size, LONGEST_CALL); length++) {
        struct code_step step;
        size_t position = code->code.size - length;
        if ((may_begin_call && !may_begin_call(code->code.bytes[position])) ||
            !code_step_at(code, position, &step) || step.length != length || step.flow != FLOW_CALL)
            continue;
        if (step.destination == TO_ADDRESS && !readings->has_address) {
            readings->has_address = true;
            readings->address = step.target;
        } else if (step.destination == TO_SLOT) {
            readings->has_slot = true;
            readings->slot = step.target;
        } else if (step.destination != TO_ADDRESS) {
            readings->has_unknown = true;
        }
    }
    return readings->has_address || readings->has_slot || readings->has_unknown;
}
