/* A jit-PID.dump file: the name, bytes and source lines of each piece of code that a JIT made,
 * and when. Code that was later overwritten moves to marked offsets of its own, so that every
 * piece has a symbol. */
#pragma once

#include "symbols/symbol_table.h"

struct jit_line {
    uint64_t distance; /* from the start of the code */
    struct source_line source;
};

struct jit_code {
    uint64_t address, size, time;
    const uint8_t *bytes;
    const char *name;
    uint32_t first_line, line_count;
    bool overwritten;
};

/* Zeroed is empty. */
struct jitdump {
    VEC(struct jit_code) codes; /* in order of time */
    VEC(struct jit_line) lines;
    VEC(struct jit_block) blocks; /* finds the codes that ever lay at an address */
    struct range_map latest;
    uint64_t levels;
    uint16_t machine;
    bool reuses_addresses;
    bool has_cycle_times; /* which do not compare with the recording's */
    struct string_pool *files;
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
