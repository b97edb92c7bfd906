/* 64-bit Arm. */
#include "arch/arch.h"
#include "base/memory.h"

#include <elf.h>

static const char *const register_names[] = {
    "x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",        "x10", "x11",
    "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",       "x22", "x23",
    "x24", "x25", "x26", "x27", "x28", "x29", "lr",  "sp",  "pc",  [46] = "vg",
};

static const uint8_t perf_registers[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                         11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                         22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

static const struct arch_unwinding unwinding = {
    .perf_registers = perf_registers,
    .register_count = ARRAY_SIZE(perf_registers),
    .perf_pc = 32,
    .sp = 31,
    .fp = 29,
    .link = 30,
    .frame_layout = FRAME_RECORD_ABOVE,
    /* Pointer authentication signs the bits above the 48 that Linux gives a process. */
    .not_address_bits = 0xffffULL << 48,
};

const struct arch arch_arm64 = {
    .name = "arm64",
    .elf_machine = EM_AARCH64,
    .word_size = 8,
    .register_names = register_names,
    .register_name_count = ARRAY_SIZE(register_names),
    .compat = &arch_arm,
    .unwinding = &unwinding,
};
