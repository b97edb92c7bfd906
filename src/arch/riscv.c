/* 64-bit RISC-V. */
#include "arch/arch.h"
#include "base/memory.h"

#include <elf.h>

static const char *const register_names[] = {
    "pc", "ra", "sp", "gp", "tp",  "t0",  "t1", "t2", "s0", "s1", "a0",
    "a1", "a2", "a3", "a4", "a5",  "a6",  "a7", "s2", "s3", "s4", "s5",
    "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
};

/* perf puts the program counter in the place of the zero register. */
static const uint8_t perf_registers[] = {UNWIND_NO_REGISTER,
                                         1,
                                         2,
                                         3,
                                         4,
                                         5,
                                         6,
                                         7,
                                         8,
                                         9,
                                         10,
                                         11,
                                         12,
                                         13,
                                         14,
                                         15,
                                         16,
                                         17,
                                         18,
                                         19,
                                         20,
                                         21,
                                         22,
                                         23,
                                         24,
                                         25,
                                         26,
                                         27,
                                         28,
                                         29,
                                         30,
                                         31};

static const struct arch_unwinding unwinding = {
    .perf_registers = perf_registers,
    .register_count = ARRAY_SIZE(perf_registers),
    .perf_pc = 0,
    .sp = 2,
    .fp = 8,
    .link = 1,
    .frame_layout = FRAME_RECORD_BELOW,
};

const struct arch arch_riscv64 = {
    .name = "riscv64",
    .elf_machine = EM_RISCV,
    .word_size = 8,
    .register_names = register_names,
    .register_name_count = ARRAY_SIZE(register_names),
    .unwinding = &unwinding,
};
