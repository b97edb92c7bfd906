#include "arch/calling_convention.h"

#include "base/memory.h"

#define REGISTERS(first, last) ((2ULL << (last)) - (1ULL << (first)))

static const struct {
    const struct arch *arch;
    struct calling_convention convention;
} conventions[] = {
    {&arch_x86_64, {REGISTERS(3, 3) | REGISTERS(12, 15), 0, 1}},
    {&arch_i386, {REGISTERS(3, 3) | REGISTERS(6, 7), 0, 2}},
    {&arch_arm64, {REGISTERS(19, 28), 0, 1}},
    {&arch_arm, {REGISTERS(4, 11), 0, 1}},
    {&arch_s390x, {REGISTERS(6, 13), 2, 3}},
    {&arch_ppc64, {REGISTERS(14, 31), 3, 4}},
    {&arch_riscv64, {REGISTERS(8, 9) | REGISTERS(18, 27), 10, 11}},
};

struct calling_convention calling_convention_of(const struct arch *arch, bool is_go)
{
    struct calling_convention found = {0};
    for (size_t i = 0; i < ARRAY_SIZE(conventions); i++)
        if (conventions[i].arch == arch)
            found = conventions[i].convention;
    if (is_go)
        found.preserved = 0;
    found.preserved |= 1ULL << arch->unwinding->sp;
    if (arch->unwinding->fp < UNWIND_REGISTERS)
        found.preserved |= 1ULL << arch->unwinding->fp;
    return found;
}
