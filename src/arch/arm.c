/* 32-bit Arm, with Thumb. */
#include "arch/arch.h"
#include "base/memory.h"

#include <elf.h>

static const char *const register_names[] = {
    "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "fp", "ip", "sp", "lr", "pc",
};

static const uint8_t perf_registers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

static const struct arch_unwinding unwinding = {
    .perf_registers = perf_registers,
    .register_count = ARRAY_SIZE(perf_registers),
    .perf_pc = 15,
    .sp = 13,
    .fp = 11,
    .thumb_fp = 7,
    .link = 14,
    .frame_layout = FRAME_UNKNOWN, /* each compiler has its own */
    .not_address_bits = 1,
};

const struct arch arch_arm = {
    .name = "arm",
    .elf_machine = EM_ARM,
    .word_size = 4,
    .register_names = register_names,
    .register_name_count = ARRAY_SIZE(register_names),
    .unwinding = &unwinding,
};
