/* A jit-PID.dump file: the name, bytes and source lines of each piece of code that a JIT made,
 * and when. Code that was later overwritten moves to marked offsets of its own, so that every
 * piece has a symbol. */
#pragma once

#include "symbols/jit/jvm_methods.h"
#include "symbols/names/symbol_table.h"

struct jit_code {
    uint64_t address, size, time;
    const uint8_t *bytes;
    const char *name;
    struct jit_line_span lines;
    /* .eh_frame and then .eh_frame_hdr, as if they followed the code; may be NULL. */
    const uint8_t *unwinding;
    uint32_t unwinding_size, unwinding_header_size;
    bool overwritten;
};

struct jit_era {
    uint32_t last_code;
    struct range_map codes;
};

/* Zeroed is empty. */
struct jitdump {
    VEC(struct jit_code) codes; /* in order of time */
    struct jit_lines lines;
    struct jvm_methods methods;
    struct range_map latest;
    VEC(struct jit_era) eras; /* one for each overwritten code: what lay at an address earlier */
    bool may_be_cut;          /* it ends within a record, or with a whole block of its writer's */
    bool has_cycle_times;     /* which do not compare with the recording's */
};

/* False if BYTES, which must outlive the result, are no jitdump. A cut record ends the file. */
bool jitdump_init(struct jitdump *dump, const void *bytes, size_t size);
void jitdump_deinit(struct jitdump *dump);

void jitdump_add_symbols(const struct jitdump *dump, struct symbol_table *table);
uint64_t jitdump_offset_at(const struct jitdump *dump, uint64_t address, uint64_t time);
/* The code at OFFSET and the distance into it, or NULL. */
const struct jit_code *jitdump_code_at(const struct jitdump *dump, uint64_t offset,
                                       uint64_t *distance);
struct source_line jitdump_line_at(const struct jitdump *dump, uint64_t offset);
size_t jitdump_inlines_at(const struct jitdump *dump, uint64_t offset,
                          struct inline_frame frames[MAX_INLINE_DEPTH]);
