#include "arch/data_step.h"

#include "arch/backend.h"

bool arch_has_data_steps(const struct arch *arch)
{
    return arch == &arch_x86_64 || arch == &arch_arm64;
}

struct data_step data_step_at(const struct machine_code *code, size_t position, unsigned length)
{
    struct data_step step = {.loaded = {NO_REGISTER, NO_REGISTER},
                             .stored = {NO_REGISTER, NO_REGISTER},
                             .result = NO_REGISTER};
    const uint8_t *bytes = code->code.bytes + position;
    if (code->arch == &arch_x86_64)
        x86_data_step(bytes, length, code->code.address + position, &step);
    else if (code->arch == &arch_arm64)
        arm64_data_step(read_number(bytes, 4, false), code->code.address + position, &step);
    else
        step.clobbered = UINT32_MAX;
    return step;
}
