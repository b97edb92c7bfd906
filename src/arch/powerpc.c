/* 64-bit Power, in either byte order. */
#include "arch/arch.h"
#include "base/memory.h"

#include <elf.h>

static const char *const register_names[] = {
    "r0",    "r1",   "r2",    "r3",   "r4",      "r5",    "r6",    "r7",    "r8",    "r9",
    "r10",   "r11",  "r12",   "r13",  "r14",     "r15",   "r16",   "r17",   "r18",   "r19",
    "r20",   "r21",  "r22",   "r23",  "r24",     "r25",   "r26",   "r27",   "r28",   "r29",
    "r30",   "r31",  "nip",   "msr",  "orig_r3", "ctr",   "link",  "xer",   "ccr",   "softe",
    "trap",  "dar",  "dsisr", "sier", "mmcra",   "mmcr0", "mmcr1", "mmcr2", "mmcr3", "sier2",
    "sier3", "pmc1", "pmc2",  "pmc3", "pmc4",    "pmc5",  "pmc6",  "sdar",  "siar",
};

static const uint8_t perf_registers[] = {
    0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
    11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
    22, 23, 24, 25, 26, 27, 28, 29, 30, 31, [UNWIND_FAR_LINK] = 36};

static const struct arch_unwinding unwinding = {
    .perf_registers = perf_registers,
    .register_count = ARRAY_SIZE(perf_registers),
    .perf_pc = 32,
    .sp = 1,
    .fp = 31,
    .link = UNWIND_FAR_LINK,
    .far_link_dwarf = 65,
    .frame_layout = FRAME_BACK_CHAIN,
};

const struct arch arch_ppc64 = {
    .name = "ppc64",
    .elf_machine = EM_PPC64,
    .word_size = 8,
    .register_names = register_names,
    .register_name_count = ARRAY_SIZE(register_names),
    .unwinding = &unwinding,
};
