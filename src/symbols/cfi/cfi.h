/* DWARF call frame information: .eh_frame and .debug_frame. It works on plain bytes and changes
 * only atomic hints after cfi_table_init, so threads share a table without a lock, which libdw's
 * reader does not allow. Addresses are the ELF file's own. */
#pragma once

#include "base/cursor.h"
#include "base/vec.h"
#include "symbols/cfi/unwind_rule.h"

struct unwind_section {
    const uint8_t *bytes;
    size_t size;
    uint64_t address;
    bool swapped;
};

struct cfi_index_entry {
    uint64_t start, position;
};

struct cfi_table {
    const struct arch *arch;
    struct unwind_section frames;
    bool is_debug_frame;
    /* The linker's sorted index where there is one, or else ours. */
    struct unwind_section header;
    size_t header_count;
    VEC(struct cfi_index_entry) index;
    /* In a large table: for each stretch of 2^shift addresses, the row that it begins in, plus one.
     * Each is filled in when it is first needed. */
    _Atomic uint32_t *first_rows;
    uint64_t first_start;
    unsigned shift;
};

/* One function's entry (FDE), with what it takes from its common part (CIE). */
struct cfi_entry {
    uint64_t start, end;
    uint64_t position; /* in the section */
    struct cursor common_program, program;
    uint64_t code_factor, return_column;
    int64_t data_factor;
    uint8_t pointer_encoding;
    bool has_augmentation, is_signal_frame;
};

/* HEADER is .eh_frame_hdr, and may be empty. */
void cfi_table_init(struct cfi_table *table, const struct arch *arch, struct unwind_section frames,
                    struct unwind_section header, bool is_debug_frame);
void cfi_table_deinit(struct cfi_table *table);

/* Where .eh_frame_hdr says that .eh_frame starts, or 0. */
uint64_t cfi_frames_address(const struct arch *arch, struct unwind_section header);

bool cfi_find_entry(const struct cfi_table *table, uint64_t address, struct cfi_entry *entry);
/* Where the first function that starts after ADDRESS does, or UINT64_MAX. */
uint64_t cfi_next_start(const struct cfi_table *table, uint64_t address);
/* Runs the entry's program up to ADDRESS. False if it is damaged. */
bool cfi_rule_at(const struct cfi_table *table, const struct cfi_entry *entry, uint64_t address,
                 struct unwind_rule *rule);

/* Reduces a DWARF expression to a formula. PC_COLUMN, if it is no ordinary register, stands for
 * the constant PC. */
bool cfi_reduce_expression(const struct arch *arch, struct cursor expression, bool starts_with_cfa,
                           uint64_t pc_column, uint64_t pc, struct unwind_formula *formula);

/* A pointer in one of the DW_EH_PE encodings. CURSOR starts where SECTION does. */
uint64_t cfi_read_pointer(struct cursor *cursor, const struct arch *arch,
                          const struct unwind_section *section, uint8_t encoding);
