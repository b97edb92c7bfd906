/* IBM Z. */
#include "arch/arch.h"
#include "base/memory.h"

#include <elf.h>

static const char *const register_names[] = {
    "R0",  "R1",  "R2",   "R3",   "R4",   "R5",   "R6",   "R7",   "R8",   "R9",  "R10", "R11",
    "R12", "R13", "R14",  "R15",  "FP0",  "FP1",  "FP2",  "FP3",  "FP4",  "FP5", "FP6", "FP7",
    "FP8", "FP9", "FP10", "FP11", "FP12", "FP13", "FP14", "FP15", "MASK", "PC",
};

/* Leaf functions park general registers in floating-point ones, which DWARF numbers in the order
 * 0, 2, 4, 6, 1, 3, 5, 7, 8, 10... */
static const uint8_t perf_registers[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                         11, 12, 13, 14, 15, 16, 18, 20, 22, 17, 19,
                                         21, 23, 24, 26, 28, 30, 25, 27, 29, 31};

static const struct arch_unwinding unwinding = {
    .perf_registers = perf_registers,
    .register_count = ARRAY_SIZE(perf_registers),
    .perf_pc = 33,
    .sp = 15,
    .fp = 11,
    .link = 14,
    .call_frame_gap = 160,
    .frame_layout = FRAME_UNKNOWN, /* the back chain is optional */
};

const struct arch arch_s390x = {
    .name = "s390x",
    .elf_machine = EM_S390,
    .word_size = 8,
    .register_names = register_names,
    .register_name_count = ARRAY_SIZE(register_names),
    .unwinding = &unwinding,
};
