/* What differs between architectures, as data: one descriptor each, defined in the architecture's
 * own file. Nothing here depends on the host, so any recording can be read anywhere. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct arch_instructions;

/* A sample's register ABI, as in PERF_SAMPLE_REGS_ABI_*. */
enum { REGISTER_ABI_NONE, REGISTER_ABI_32, REGISTER_ABI_64 };

/* The unwinder follows DWARF registers 0 to 31, and a link register numbered beyond them. */
enum { UNWIND_FAR_LINK = 32, UNWIND_REGISTERS, UNWIND_NO_REGISTER = 0xff };

/* Where code without unwind tables leaves its caller. */
enum frame_layout {
    FRAME_UNKNOWN,
    FRAME_RECORD_ABOVE, /* the frame pointer points at the caller's, then the return address */
    FRAME_RECORD_BELOW, /* the same pair, ending at the frame pointer */
    FRAME_BACK_CHAIN,   /* the stack pointer points at the caller's frame, whose third word is
                           the return address */
};

struct arch_unwinding {
    const uint8_t *perf_registers; /* perf's number for each of the unwinder's registers */
    uint8_t register_count;
    uint8_t perf_pc;        /* in perf's numbering */
    uint8_t sp, fp, link;   /* in the unwinder's; link may be UNWIND_NO_REGISTER */
    uint8_t far_link_dwarf; /* the DWARF number of UNWIND_FAR_LINK, or 0 */
    uint8_t thumb_fp;       /* a second frame pointer, or 0 */
    uint8_t call_frame_gap; /* how far the caller's stack pointer lies below the CFA */
    enum frame_layout frame_layout;
    uint64_t not_address_bits; /* of a return address: the Thumb bit */
    /* Where a signature may fill a return address's upper bits: the widths that a kernel can give
     * addresses, from the largest down to a 0. */
    const uint8_t *signed_address_sizes;
};

struct arch {
    const char *name;
    uint16_t elf_machine;
    uint8_t word_size;
    const char *const *register_names; /* by perf's number; may hold NULLs */
    uint8_t register_name_count;
    const struct arch *compat; /* runs this machine's 32-bit programs; may be NULL */
    const struct arch_unwinding *unwinding;
    const struct arch_instructions *instructions; /* may be NULL */
};

extern const struct arch arch_x86_64, arch_i386, arch_arm64, arch_arm, arch_s390x, arch_ppc64,
    arch_riscv64;

/* By a recording's architecture, which is the text of `uname -m`. NULL if unknown. */
const struct arch *arch_by_name(const char *machine);
/* By an ELF header's e_machine and EI_CLASS. NULL if unknown. */
const struct arch *arch_by_elf(unsigned machine, unsigned elf_class);
/* The one that we run on, or NULL. */
const struct arch *arch_of_host(void);

/* perf's name for the register at bit NUMBER of a sample's mask, or "unknown". ARCH may be NULL. */
const char *arch_register_name(const struct arch *arch, unsigned number);
